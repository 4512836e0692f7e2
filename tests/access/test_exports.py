"""A spreadsheet runs a cell that starts with =, +, - or @. No export lets anyone's text do that."""

import csv
import io
import zipfile

import pytest

from agents.models import Run
from hrassist.accounts.models import User
from hrassist.changes.models import Change
from hrassist.employees.models import Column, Employee
from hrassist.schedule.leave.models import LeaveRequest
from hrassist.system.audit import services as audit
from tests.access.rules import RULES
from tests.access.world import Rows, every_route

KNOWN = {"admin:employees_employee_export", "admin:leave_leaverequest_export", "admin:audit_auditentry_export"}
KNOWN |= {"admin:changes_change_export"}


def sheets(response):
    data = response.getvalue()
    if "csv" in response["Content-Type"]:
        return [data]
    if zipfile.is_zipfile(io.BytesIO(data)):
        archive = zipfile.ZipFile(io.BytesIO(data))
        return [archive.read(name) for name in archive.namelist() if name.endswith(".csv")]
    return []


@pytest.mark.parametrize("formula", ["=SUM(A1)", "\t@SUM(A1)", "-1+SUM(A1)"])
def test_formulas_stay_text_in_every_export(formula, add_rows, administrator, signed_in, settings, tmp_path):
    settings.MEDIA_ROOT = tmp_path
    rows = Rows(add_rows(0))
    texts = dict.fromkeys(("name", "position", "unit", "location", "grade", "employee_id"), formula)
    Employee.objects.filter(pk=rows.person.pk).update(**texts, extra={"locker": formula})
    User.objects.filter(pk=rows.user.pk).update(name=formula)
    Column.objects.update(label=formula)
    LeaveRequest.objects.update(status="approved", comment=formula, decided_by=rows.user)
    Change.objects.update(status="approved", value=formula, decided_by=rows.user)
    Run.objects.update(text=formula, answer=formula)
    user = User.objects.get(pk=rows.user.pk)
    audit.record("role.granted", actor=user, subject=user, role=formula)
    client, holding_it = signed_in(administrator), set()
    for route in every_route():
        if "export" in route.key and route.key in RULES:
            url = rows.url(route, RULES[route.key])
            for sheet in sheets(client.get(url)) + sheets(client.post(url)):
                lines = csv.reader(io.StringIO(sheet.decode("utf-8-sig")))
                cells = [cell for line in lines for cell in line if "SUM(A1)" in cell]
                assert [cell for cell in cells if cell.lstrip().startswith(tuple("=+-@"))] == [], route.key
                holding_it |= {route.key} if cells else set()
    assert holding_it >= KNOWN
