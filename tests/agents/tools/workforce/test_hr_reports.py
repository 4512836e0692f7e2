"""HR's reports, on the cast (four people hired in 2020) and a few who came and went."""

from datetime import date, timedelta

import pytest
from django.utils import timezone

from agents import services
from agents.core.steps import card_of
from agents.loop import runner
from agents.loop.card_forms import InvalidEdit
from hrassist.accounts.models import Role, RoleGrant
from hrassist.employees.models import Column, Employee, LeaveBalance
from hrassist.system import generations
from hrassist.system.audit.models import AuditEntry
from hrassist.system.switches import Switch
from tests.hrassist.schedule.saying import say

YEAR = {"first": "2024-01-01", "last": "2024-12-31"}


@pytest.fixture
def history(cast):
    for number, (name, unit, location, hired, left) in enumerate(
        [
            ("Ines Varga", "Design", "Leeds", date(2021, 5, 1), date(2024, 1, 1)),
            ("=Piet Oud", "Purchasing", "York", date(2024, 3, 1), date(2024, 12, 31)),
            ("Una Moss", "Design", "Leeds", date(2019, 1, 7), date(2023, 12, 31)),
            ("Lost Date", "Design", "Leeds", date(2019, 1, 7), None),
        ]
    ):
        place = {"unit": unit, "location": location, "manager": cast.manager}
        Employee.objects.create(
            employee_id=f"L{number}", name=name, hire_date=hired, leaving_date=left, state="left", **place
        )
    back = {"hire_date": date(2024, 6, 1), "leaving_date": date(2024, 2, 1), "manager": cast.manager}
    Employee.objects.create(employee_id="R1", name="Rhea Back", unit="Design", location="Leeds", **back)
    generations.advance(generations.EMPLOYEES)


def report(person, kind, **query):
    return runner.run_inline(services.open_card(person.user, "query_workforce", {"query": {"kind": kind, **query}}))


def edit(run, **values):
    return runner.run_inline(services.edit_card(run, values))


def test_turnover_shows_its_working_and_who_could_not_be_counted(cast, history):
    run = report(cast.hr, "turnover", group_by="unit", **YEAR)
    assert "**36.4%** (2 people left ÷ the average of 5 at the start and 6 at the end)" in run.answer
    assert "| Purchasing | 1 | 1 | 2 | 66.7 |" in run.answer
    assert "| Design | 1 | 3 | 3 | 33.3 |" in run.answer
    assert "not on record: 1 person" in run.answer
    assert AuditEntry.objects.filter(event="records.read", run_id=run.pk).exists()


@pytest.mark.parametrize(("day", "count"), [("2020-02-02", 1), ("2020-02-03", 5), ("2024-01-01", 5), ("2024-01-02", 4)])
def test_a_headcount_includes_both_the_first_and_the_last_working_day(cast, history, day, count):
    assert f"**{count} pe" in report(cast.hr, "headcount_on", last=day).answer


def test_the_card_changes_the_report_and_the_download_has_its_rows(cast, history):
    run = report(cast.hr, "joiners", **YEAR)
    assert "**2 people**" in run.answer and "Rhea Back" in run.answer
    assert "| Q1 2024 | 1 |\n| Q2 2024 | 1 |\n| Q3 2024 | 0 |" in edit(run, group_by="quarter").answer
    run = edit(run, kind="leavers", first="2023-01-01")
    assert [row[1] for row in services.download_card(run)[1:]] == ["Una Moss", "Ines Varga", "=Piet Oud"]
    assert "**1 person**" in edit(run, unit="Purchasing").answer
    with pytest.raises(InvalidEdit):
        edit(run, last="2022-01-01")


def test_what_ends_soon(cast):
    today = timezone.localdate()
    assert "hold no end dates of probation" in report(cast.hr, "probations").answer
    assert "hold no end dates of contracts" in report(cast.hr, "contracts").answer
    assert "hold no leaving dates" in report(cast.hr, "turnover").answer
    for key, label in (("contract_start", "Contract start"), ("contract_end", "Contract end")):
        Column.objects.create(key=key, label=label, kind="date")
    for person, days in ((cast.employee, 90), (cast.colleague, 91), (cast.manager, -1)):
        day = today + timedelta(days)
        Employee.objects.filter(pk=person.pk).update(confirmation_date=day, extra={"contract_end": str(day)})
    generations.advance(generations.EMPLOYEES)
    for kind in ("probations", "contracts"):
        answer = report(cast.hr, kind).answer
        assert "**1 person**" in answer and "Tariq Whitlock" in answer


def test_leave_is_valued_at_each_persons_pay_and_currencies_stay_apart(cast):
    Employee.objects.filter(pk=cast.colleague.pk).update(pay=26000, pay_period="year", pay_currency="EUR")
    LeaveBalance.objects.filter(employee=cast.hr).delete()
    run = report(cast.hr, "leave_value")
    # 19.5 days at 26,000 / 260; and (23 days at 6,100 + 12 at 4,400) x 12 / 260.
    assert "**1,950 EUR** (1 person) and **8,912.31 GBP** (2 people)" in run.answer
    assert "not on record: 1 person" in run.answer
    assert "**400 EUR**" in edit(run, column="sick_leave").answer
    Switch.objects.create(feature="pay", is_on=False, message="Ask payroll.")
    assert "EUR" not in report(cast.hr, "leave_value").answer


@pytest.mark.parametrize("kind", ["leavers", "turnover", "headcount_on", "contracts", "leave_value", "joiners"])
def test_others_are_refused(cast, history, kind):
    assert report(cast.employee, kind).outcome == "denied"
    team = report(cast.manager, kind, people=["me"], relations=["all_reports"], **YEAR)
    assert team.outcome == ("answered" if kind == "joiners" else "denied")
    assert "Piet" not in team.answer


def test_limited_hr_counts_only_their_own_people(cast, history):
    RoleGrant.objects.create(user=cast.colleague.user, role=Role.HR, locations=["York"])
    answer = report(cast.colleague, "leavers", **YEAR).answer
    assert "Piet" in answer and "Ines" not in answer and "within your HR role" in answer
    assert report(cast.colleague, "leavers", where=[{"field": "unit", "values": ["Design"]}]).outcome == "denied"


def test_a_follow_up_keeps_the_period_and_the_unit(cast, history):
    first = 'hr_report kind=joiners | hires in [Design](is "unit=Design") [in 2024](period)'
    assert "Rhea Back" in say(cast.hr, first).reply
    reply = say(cast.hr, first, "hr_report kind=leavers | and exits?").reply
    assert "in Design, 1 January 2024 to 31 December 2024: **1 person**" in reply
    assert "your team" in say(cast.manager, "hr_report kind=joiners | who joined [in 2024](period)").reply


@pytest.mark.parametrize("said", ["[2 January](period) 2024", "2 [January](period) 2024"])
def test_a_date_is_read_whole(cast, history, said):
    assert "2 January 2024: **4 people**" in say(cast.hr, f"hr_report kind=headcount_on | staff on {said}").reply


def test_a_plain_question_reaches_the_report(cast, history):
    run = services.ask(cast.hr.user, "What was our staff turnover in 2024?")
    assert "**36.4%**" in run.answer and card_of(run).values["kind"] == "turnover"
