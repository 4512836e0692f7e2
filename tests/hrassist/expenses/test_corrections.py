"""Correcting and undoing expense imports, and the spending of people who leave."""

from datetime import date
from importlib import import_module
from itertools import permutations

import pytest
from django.apps import apps
from django.core.management import call_command
from django.urls import reverse

from agents import services as agent
from hrassist.access.privacy import retention
from hrassist.access.privacy.erasure import erase
from hrassist.employees.access import Viewer
from hrassist.employees.models import Employee
from hrassist.employees.selection import NotPermitted
from hrassist.errors import Refusal
from hrassist.expenses import reports
from hrassist.expenses.models import Expense, ExpenseImport, ReplacedExpense
from hrassist.expenses.query import SpendingQuery
from hrassist.files.tables.conventions import Hints
from hrassist.files.tables.questions import Unanswered
from hrassist.intake.employees.services import import_employees
from hrassist.intake.expenses.services import import_expenses
from hrassist.intake.expenses.undoing import undo
from hrassist.system.audit.models import AuditEntry

pytestmark = pytest.mark.usefixtures("cast")

INN, CAFE = "E2,2026-03-02,Inn,120,Paid", "E2,2026-03-09,Cafe,4,Paid"


def rail(amount, status="Paid", day=5, merchant="Rail"):
    return f"E2,2026-03-0{day},{merchant},{amount},{status}"


def load(*rows, **values):
    text = "\n".join(["Employee,Date,Merchant,Amount (EUR),Status", *rows, ""])
    return import_expenses(text.encode(), "card.csv", actor=None, hints=Hints(values=values))


def amounts():
    return sorted(Expense.objects.values_list("amount", flat=True))


@pytest.mark.parametrize(
    ("corrected", "expected"),
    [
        (rail(35), [4, 35, 120]),
        (rail(53, merchant="Bus"), [4, 53, 120]),
        (rail(53, day=6), [4, 53, 120]),
        (rail(53, "Rejected"), [4, 120]),
    ],
)
def test_a_new_export_replaces_what_it_corrects_and_undoing_it_brings_that_back(corrected, expected):
    load(INN, rail(53), CAFE)
    before = set(Expense.objects.values_list())
    plan = load(INN, corrected, CAFE)
    assert (plan.replaced, amounts()) == (1, expected)
    undo(plan.number, actor=None)
    assert set(Expense.objects.values_list()) == before
    assert not ReplacedExpense.objects.exists()


def test_a_rejected_duplicate_does_not_remove_its_approved_twin():
    for _ in range(2):
        load(rail(53, "Rejected"), rail(53))
    assert amounts() == [53]


@pytest.mark.parametrize(("answer", "expected"), [("replace", [35, 120]), ("add", [35, 53, 120])])
def test_a_file_of_lookalikes_alone_is_asked_about_each_time(answer, expected):
    load(INN, rail(53))
    with pytest.raises(Unanswered, match='resemble: 1 \\(53 EUR at "Rail" on 2026-03-05'):
        load(rail(35))
    load(rail(35), **{"Changed rows": answer})
    assert amounts() == expected
    with pytest.raises(Unanswered):
        load(rail(36))


def test_a_second_ride_on_the_next_statement_is_added_beside_the_first():
    load(INN, rail(53))
    assert "were kept beside it: 1" in load(rail(35), CAFE).notices[0]
    assert amounts() == [4, 35, 53, 120]


@pytest.mark.parametrize("order", list(permutations(range(3))))
def test_imports_can_be_undone_in_any_order_leaving_what_the_latest_other_file_says(order):
    files = [(INN, rail(50)), (INN, rail(51)), (INN, rail(52), CAFE)]
    results = [[50, 120], [51, 120], [4, 52, 120]]
    numbers = [load(*rows).number for rows in files]
    for count, index in enumerate(order, 1):
        undo(numbers[index], actor=None)
        assert amounts() == (results[max(order[count:])] if order[count:] else [])
    assert not ReplacedExpense.objects.exists()


def test_the_command_lists_imports_and_undoes_one_once(capsys):
    first, second = load(INN).number, load(CAFE).number
    for _ in range(2):
        call_command("undo_expense_import", first)
    call_command("undo_expense_import")
    done, again, listed = capsys.readouterr().out.splitlines()
    assert ("1 removed" in done, "already" in again, listed.split()[0]) == (True, True, str(second))
    assert amounts() == [4]
    assert AuditEntry.objects.get(event="expenses.undone").content.details["removed"] == 1
    assert load(INN).added == 1


def test_only_hr_undoes_an_import_in_the_admin(cast, signed_in):
    number = load(INN).number
    with pytest.raises(Refusal, match="Only HR"):
        undo(number, actor=cast.manager.user)
    hr, url = signed_in(cast.hr.user), reverse("admin:expenses_expenseimport_change", args=[number])
    assert "120.00" in hr.get(url).text
    assert "card.csv was undone" in hr.post(url, {"undo": ""}, follow=True).text
    assert amounts() == []


def test_a_replaced_expense_expires_with_the_others(cast):
    load(INN, rail(53))
    load(INN, rail(35))
    ReplacedExpense.objects.update(date=date(2001, 1, 1))
    retention.set_periods({"expenses": 5000}, actor=cast.hr.user)
    retention.purge()
    assert (ReplacedExpense.objects.count(), amounts()) == (0, [35, 120])


@pytest.mark.parametrize(("erased", "expected"), [(0, [2, 1]), (4, [2])])
def test_expenses_from_before_the_upgrade_get_an_import_to_undo(erased, expected):
    load(INN, CAFE), load(INN), load(rail(53))
    Expense.objects.filter(amount=erased).delete()
    Expense.objects.update(source=None)
    ExpenseImport.objects.all().delete()
    import_module("hrassist.expenses.migrations.0004_earlier_imports").name_sources(apps, None)
    assert [source.expenses.count() for source in ExpenseImport.objects.order_by("pk")] == expected


def staff(*rows):
    text = "\n".join(["id,name,manager id,status", *rows, ""])
    import_employees(text.encode(), "staff.csv", actor=None, accept=True)


def team_total(person, relation="all_reports"):
    report = reports.run(Viewer.of(person.user), SpendingQuery(people=["me"], relations=[relation]))
    return sum(total.amount for total in report.overall)


def test_a_leavers_spending_stays_in_their_managers_totals_and_nobody_elses(cast, labelled):
    staff("E8,Nils Berg,E1,Active", "E9,Wren Cole,E8,Active")
    load(INN, "E8,2026-02-02,Ferry,30,Paid", "E9,2026-02-03,Ferry,7,Paid")
    staff("E8,Nils Berg,,Terminated", "E9,Wren Cole,E8,Terminated")
    assert (team_total(cast.manager), team_total(cast.manager, "direct_reports")) == (157, 150)
    question = labelled("spend who=me via=all_reports | How much did everyone under me spend at [Ferry](merchant)?")
    answer = agent.ask(cast.manager.user, question).answer
    assert "**37 EUR**" in answer
    assert "This includes 2 people who have left." in answer
    assert not Expense.objects.visible_to(Viewer.of(cast.colleague.user)).exists()
    with pytest.raises(NotPermitted):
        reports.run(Viewer.of(cast.colleague.user), SpendingQuery(people=["E1"], relations=["all_reports"]))


def test_what_was_spent_under_an_id_before_it_changed_hands_is_not_the_new_holders():
    for person in ("Nils Berg,2019-01-07", "Wren Cole,2026-03-04"):
        import_employees(f"id,name,hire date\nE8,{person}\n".encode(), "staff.csv", actor=None, accept=True)
    load("E8,2026-02-02,Ferry,30,Paid", "E8,2026-03-05,Ferry,7,Paid")
    assert dict(Expense.objects.values_list("employee__name", "amount")) == {"Nils Berg": 30, "Wren Cole": 7}


def test_a_total_says_who_is_missing_because_their_manager_left(cast, labelled):
    staff("E8,Nils Berg,E1,Terminated", "E9,Wren Cole,E8,Active")
    load(INN, "E9,2026-02-03,Ferry,7,Paid")
    question = labelled("spend who=me via=all_reports | How much did my whole team spend?")
    answer = agent.ask(cast.manager.user, question).answer
    assert "**120 EUR**" in answer
    assert "1 person whose manager has left" in answer


@pytest.mark.parametrize("erased_as", ["E8", "E8-former"])
def test_what_an_erased_person_spent_does_not_go_to_the_next_holder_of_their_id(erased_as):
    for person in ("Nils Berg,2019-01-07", "Wren Cole,2026-03-04"):
        import_employees(f"id,name,hire date\nE8,{person}\n".encode(), "staff.csv", actor=None, accept=True)
        for nils in Employee.objects.filter(employee_id=erased_as, name="Nils Berg"):
            erase(nils, "They asked.", actor=None)
    result = load("E8,2026-02-02,Ferry,30,Paid", "E8,2026-03-05,Ferry,7,Paid")
    assert list(Expense.objects.values_list("employee__name", "amount")) == [("Wren Cole", 7)]
    assert any("erased holder" in notice for notice in result.notices)
