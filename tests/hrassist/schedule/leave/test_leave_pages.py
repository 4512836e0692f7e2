import csv
import io

import pytest
from django.core.management import CommandError, call_command
from django.db import connection
from django.test.utils import CaptureQueriesContext

from hrassist.employees.models import Employee
from hrassist.schedule.leave import reconciling, services
from hrassist.schedule.leave.models import LeaveRequest
from hrassist.schedule.leave.templatetags.leave_menu import leave_news
from hrassist.system.audit.models import AuditEntry
from hrassist.system.switches import Switch
from tests.hrassist.schedule.leave.booking import approved, balance, clock_fixture, march, now_is, request  # noqa: F401

pytestmark = pytest.mark.usefixtures("clock")

ADMIN = "/admin/leave/leaverequest/"


def exported(*arguments):
    out = io.StringIO()
    call_command("export_leave", *arguments, stdout=out)
    return list(csv.DictReader(io.StringIO(out.getvalue())))


def test_a_manager_approves_on_the_page_and_the_employee_sees_it_and_cancels(cast, client):
    leave = request(cast.employee, march(8, 9))
    page = f"/leave/{leave.pk}/"
    client.force_login(cast.manager.user)
    assert page in client.get("/leave/").text and 'value="approve"' in client.get(page).text

    assert client.post(page, {"action": "approve", "comment": "x" * 501}).status_code == 409
    assert client.post(page, {"action": "approve", "comment": "<b>Enjoy</b>"}).status_code == 302
    assert client.post(page, {"action": "decline"}).status_code == 409

    client.force_login(cast.employee.user)
    assert "&lt;b&gt;Enjoy" in client.get(page).text and leave_news(cast.employee.user) == 0
    assert "Yes, cancel it" in client.post(page, {"action": "cancel"}).text and now_is(leave) == ["approved"]
    client.post(page, {"action": "cancel", "confirmed": ""})
    assert now_is(leave) == ["cancelled"]
    assert "Cancelled by Tariq Whitlock on 3 March 2027" in (html := client.get(page).text) and "Decided by" not in html


def test_others_see_nothing_and_the_employee_cannot_approve(cast, client):
    leave = request(cast.employee, march(8))
    page = f"/leave/{leave.pk}/"
    assert client.get(page).status_code == 302

    client.force_login(cast.colleague.user)
    assert client.get(page).status_code == client.post(page, {"action": "cancel"}).status_code == 404
    assert page not in client.get("/leave/").text
    client.force_login(cast.employee.user)
    assert 'value="approve"' not in client.get(page).text
    assert client.post(page, {"action": "approve"}).status_code == 403
    assert client.post(f"{ADMIN}export/").status_code != 200
    assert now_is(leave) == ["pending"]


@pytest.mark.parametrize(("role", "path"), [("employee", "/leave/"), ("manager", "/leave/"), ("hr", ADMIN)])
def test_lists_take_the_same_queries_for_more_requests(cast, client, role, path):
    client.force_login(getattr(cast, role).user)
    counts = []
    for days in ([8], [9, 10, 11, 12]):
        for day in days:
            approved(cast.employee, march(day))
            request(cast.employee, march(day + 7))
        client.get(path)
        with CaptureQueriesContext(connection) as queries:
            assert client.get(path).status_code == 200
        counts.append(len(queries))

    assert counts[0] == counts[1]


def test_with_leave_switched_off_the_page_says_where_to_go(cast, client):
    Switch.objects.create(feature="leave", is_on=False, message="Use the time-off portal.")
    client.force_login(cast.employee.user)

    assert "Use the time-off portal." in client.get("/leave/").text


def test_the_admin_home_shows_what_waits_for_hr(cast, client):
    LeaveRequest.objects.filter(pk=approved(cast.employee, march(8)).pk).update(needs_check=True)
    request(cast.colleague, march(8))
    client.force_login(cast.hr.user)

    page = client.get("/admin/").text

    assert "1 leave request waits for HR" in page and "1 leave request to check" in page


def test_hr_corrects_what_the_balance_includes(cast, client):
    leave = approved(cast.employee, march(8, 9))
    client.force_login(cast.hr.user)

    client.post(ADMIN, {"action": "mark_deducted", "_selected_action": [leave.pk]})
    assert balance(cast.employee).remaining == 12
    page = client.post(f"{ADMIN}{leave.pk}/", {"deducted": "no"}, follow=True)

    assert balance(cast.employee).remaining == 10 and "2 days to deduct" in page.text
    assert AuditEntry.objects.filter(event__startswith="leave.marked").count() == 2


def test_the_export_holds_approved_leave_and_no_formula(cast, client):
    Employee.objects.filter(pk=cast.employee.pk).update(name="=1+1")
    approved(cast.employee, march(5, 8), {march(8)[0]: "am"})
    request(cast.employee, march(15))
    client.force_login(cast.hr.user)

    [row] = exported()

    assert (row["name"], row["amount"], row["days"]) == ("'=1+1", "1.5", "2027-03-05 2027-03-08/am")
    assert list(csv.DictReader(io.StringIO(client.post(f"{ADMIN}export/").content.decode("utf-8-sig")))) == [row]
    assert AuditEntry.objects.filter(event="leave.exported").count() == 2
    assert exported("--from", "2027-03-09") == []
    with pytest.raises(CommandError, match="not a date"):
        exported("--to", "2027-02-30")


def test_the_outstanding_export_lists_leave_to_give_back(cast):
    leave = approved(cast.employee, march(8, 9))
    reconciling.correct(leave, is_deducted=True, actor=cast.hr.user)
    assert exported("--outstanding") == []

    services.cancel(leave, actor=cast.employee.user)

    assert [(row["status"], row["still_to_deduct"]) for row in exported("--outstanding")] == [("cancelled", "-2")]
