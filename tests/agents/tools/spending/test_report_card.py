"""The report card, for spending and for teams."""

import csv
import io
from datetime import date

import pytest
from django.urls import reverse

from agents import services
from agents.core.steps import card_of
from agents.loop import runner
from agents.loop.card_forms import InvalidEdit
from agents.tools import report_card
from hrassist.employees.models import Employee
from hrassist.expenses.models import Expense
from hrassist.system import generations
from hrassist.system.audit.models import AuditEntry

pytestmark = pytest.mark.usefixtures("spending")

TEAM = {"people": ["me"], "relations": ["all_reports"]}


def report(person, tool, **query):
    return runner.run_inline(services.open_card(person.user, tool, {"query": query}))


def edit(run, **values):
    return runner.run_inline(services.edit_card(run, values))


def downloaded(client, run):
    return list(
        csv.reader(io.StringIO(client.get(reverse("chat-download", args=[run.pk])).content.decode("utf-8-sig")))
    )


def test_the_card_shows_what_was_understood_and_an_edit_changes_only_that(ask, cast):
    run = ask("employee", "How much did I spend on Aer Lingus in 2025?")
    values = card_of(run).values
    assert (values["people"], values["first"], values["last"]) == (["E2"], "2025-01-01", "2025-12-31")
    assert "**660.10 EUR**" in edit(run, last="2026-12-31").answer
    assert "| March 2025 | 200 EUR" in edit(run, group_by="month").answer


def test_a_follow_up_in_words_starts_from_the_edited_report(ask, cast):
    run = edit(ask("employee", "How much did I spend on Aer Lingus in 2025?"), merchants="Bolt")
    assert "**40 EUR**" in services.ask(cast.employee.user, "and in 2026?", run.conversation).answer


def test_a_filter_without_a_control_is_listed_and_can_be_taken_off(cast):
    run = report(
        cast.employee, "query_spending", people=["me"], amounts=[{"op": "above", "value": 240}], measure="count"
    )
    assert [option.label for option in card_of(run).fields[-1].options] == ["Each above 240"]
    assert "**2 expenses**" in run.answer
    assert "**11 expenses**" in edit(run, others=[]).answer


def test_an_edit_cannot_reach_what_the_asker_may_not_see(cast):
    own = report(cast.employee, "query_spending", people=["me"])
    for people in ([cast.colleague.name], []):
        run = edit(own, people=people)
        assert (run.outcome, card_of(run)) == ("denied", None)
        assert AuditEntry.objects.filter(event="access.refused", run_id=run.pk).exists()
    names = report(cast.employee, "query_records", measure="count")
    assert edit(names, filter="annual_leave", comparison="above", filter_value="3").outcome == "denied"


@pytest.mark.parametrize(
    ("tool", "values", "field"),
    [
        ("query_spending", {"first": "2026-03-01", "last": "2026-02-01"}, "last"),
        ("query_spending", {"first": "2026-02-30"}, "first"),
        ("query_spending", {"people": ["Zorblat Quux"]}, "people"),
        ("query_spending", {"measure": "average_total"}, "group_by"),
        ("query_spending", {"merchants": "x" * 300}, "merchants"),
        ("query_records", {"field": "pay"}, "field"),
        ("query_records", {"measure": "sum"}, "field"),
        ("query_records", {"unit": "Nowhere"}, "unit"),
        ("query_records", {"filter": "hire_date", "comparison": "above", "filter_value": "soon"}, "filter_value"),
        ("query_records", {"filter_value": "3"}, "filter"),
    ],
)
def test_a_bad_value_gets_its_fields_error(cast, tool, values, field):
    with pytest.raises(InvalidEdit) as refusal:
        edit(report(cast.manager, tool, **TEAM), **values)
    assert list(refusal.value.errors) == [field]


def test_a_list_becomes_a_headcount_when_it_is_grouped(cast):
    run = edit(report(cast.hr, "query_records"), group_by="location")
    assert (card_of(run).values["measure"], "| York | 1 |" in run.answer) == ("count", True)
    assert card_of(edit(run, measure="list")).values["group_by"] is None


def test_a_question_about_one_person_is_no_report(ask):
    assert card_of(ask("employee", "What is my annual leave balance?")) is None


def test_the_download_has_every_row_and_keeps_text_as_text(cast, signed_in):
    Expense.objects.filter(merchant="JetBrains").update(merchant="=1+1", date=date(2026, 10, 3))
    generations.advance(generations.EXPENSES)
    run = report(cast.manager, "query_spending", **TEAM, measure="list")
    rows = downloaded(signed_in(cast.manager.user), run)
    assert len(rows) == 1 + 11
    assert rows[1][:5] == ["2026-10-03", "E2", cast.employee.name, "'=1+1", "Software Licences"]
    assert float(rows[1][5]) == 249
    events = AuditEntry.objects.filter(run_id=run.pk).values_list("event", flat=True)
    assert sorted(events) == ["card.opened", "records.read", "records.read", "report.downloaded"]


def test_totals_and_teams_can_be_downloaded(cast, signed_in):
    client = signed_in(cast.manager.user)
    totals = downloaded(client, report(cast.manager, "query_spending", **TEAM, group_by="person"))
    assert totals == [["Person", "Total", "Currency", "Expenses"], [cast.employee.name, "1232.79", "EUR", "11"]]
    people = downloaded(client, report(cast.manager, "query_records", **TEAM, fields=["annual_leave"]))
    assert (people[0][-1], people[1][0]) == ("Annual leave balance (days)", "E2")


def test_a_download_is_checked_afresh_and_never_cut_short(cast, signed_in, monkeypatch):
    client = signed_in(cast.manager.user)
    url = reverse("chat-download", args=[report(cast.manager, "query_spending", people=["E2"], measure="list").pk])
    monkeypatch.setattr(report_card, "MAX_DOWNLOADED_ROWS", 10)
    assert "at most 10 rows" in client.get(url, follow=True).text
    Employee.objects.filter(pk=cast.employee.pk).update(manager=None)
    assert "You may no longer see" in client.get(url, follow=True).text
