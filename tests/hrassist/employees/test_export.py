import csv
import json
from importlib.resources import files

import pytest
from django.core.management import call_command

from hrassist.employees.models import Column, Employee
from hrassist.errors import Refusal
from hrassist.intake.employees.exporting import export_employees
from hrassist.system.audit.models import AuditEntry

AWKWARD = (
    "Staff No;Name;Job Title;Band;Boss;Hourly rate (EUR);PTO hours left;Leave granted;Leave taken;Title;Note;Score\n"
    '007;Ana Ng;=HYPERLINK("x");3;9;18,1250;-2,5;12;4,5;Ms;"two\nlines";1,1250\n'
    "8;Zoë Lund;@home;4;Nobody Known;;;;;Dr;'-quoted;-3\n"
    "9;Bo Ek;Chief;5;;40;0;10;0;Mr;+44 20;\n"
)
DEMO = (files("hrassist.intake.demo") / "data/employees.csv").read_text("utf-8")


def exported():
    return "".join(export_employees("csv", actor=None))


def columns():
    return set(Column.objects.exclude(kind="standard").values_list("key", "label", "kind", "unit"))


@pytest.mark.parametrize("text", [AWKWARD, DEMO], ids=["awkward", "demo"])
def test_importing_an_export_changes_nothing_even_in_an_empty_installation(load, text):
    load(text)
    first, described, words = exported(), columns(), set(Column.objects.values_list("key", "label"))
    plan = load(first)
    assert (plan.created, plan.updated) == ([], [])
    assert words <= set(Column.objects.values_list("key", "label"))
    Employee.objects.all().delete()
    Column.objects.all().delete()
    load(first)
    assert (exported(), columns()) == (first, described)


def test_an_empty_export_can_be_imported(load):
    assert load(exported()).created == []


def test_text_cannot_run_in_a_spreadsheet_and_numbers_stay_numbers(load):
    load(AWKWARD)
    ana = next(csv.DictReader(exported().splitlines(keepends=True)))
    assert (ana["position"], ana["PTO balance (hours)"], ana["manager_id"]) == ('\'=HYPERLINK("x")', "-2.5", "9")


def test_json_is_ordered_by_id_with_iso_dates_and_plain_decimals(cast, capsys):
    call_command("export_employees", "--format", "json")
    rows = json.loads(capsys.readouterr().out)
    assert [row["employee_id"] for row in rows] == ["E1", "E2", "E3", "E4"]
    expected = {"hire_date": "2020-02-03", "pay": "4400", "manager_id": "E1", "Locker": "K-41", "time_zone": None}
    assert rows[1].items() >= expected.items()
    assert AuditEntry.objects.filter(event="employees.exported").exists()


def test_only_hr_exports(cast):
    with pytest.raises(Refusal, match="Only HR"):
        export_employees("csv", actor=cast.manager.user)
