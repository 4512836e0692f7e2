from datetime import date
from decimal import Decimal

import pytest
from django.core.management import call_command

from hrassist.errors import Refusal
from hrassist.expenses.models import Expense
from hrassist.intake.expenses.services import import_expenses
from hrassist.system.audit.models import AuditEntry

pytestmark = pytest.mark.usefixtures("cast")

HEADER = "employee_id,date,merchant,category,amount,currency\n"
COFFEE = "E2,2024-05-16,Kiosk,Meals,4.20,EUR\n"


def load(text, actor=None):
    return import_expenses(text.encode(), "spent.csv", actor=actor)


@pytest.mark.parametrize(
    "text",
    [
        HEADER + COFFEE,
        "ID;Staff No;Transaction Date;Vendor Name;Expense Type;Total (€)\n"
        "1;E2;16.05.2024;Kiosk;Meals;4,20\nTotal;;;;;4,2",
        "Payee\tCardholder\tPosted\tPurchase date\tType\tCost\n"
        "Kiosk\ttariq@example.com\t5/20/24\t5/16/24\tMeals\t€4.20",
    ],
)
def test_expenses_are_read_under_any_usual_headers(text):
    load(text)
    stored = Expense.objects.values_list("employee__employee_id", "date", "merchant", "category", "amount", "currency")
    assert stored.get() == ("E2", date(2024, 5, 16), "Kiosk", "Meals", Decimal("4.2"), "EUR")
    assert load(HEADER + COFFEE).added == 0


def test_identical_rows_both_count_and_a_second_import_adds_nothing():
    assert load(HEADER + COFFEE * 2).added == 2
    assert load(HEADER + COFFEE * 2).added == 0
    assert load(HEADER + COFFEE * 3).added == 1
    assert Expense.objects.count() == 3


def test_a_merchant_called_total_is_not_a_total_row():
    load("merchant,employee,date,amount,currency\nTotal,E2,16.05.2024,60,EUR")
    assert Expense.objects.get().merchant == "Total"


@pytest.mark.parametrize(
    ("row", "message"),
    [
        ("E99,2024-05-16,Kiosk,Meals,4,EUR", '"employee_id": "E99" is not an employee'),
        ("E2,2024-02-30,Kiosk,Meals,4,EUR", '"date": "2024-02-30" is not a date'),
        ("E2,2024-05-16,Kiosk,Meals,,EUR", '"amount": the cell is empty'),
        ("E2,2024-05-16,Kiosk,Meals,4,", '"amount": "4" has no currency'),
        ("E2,2024-05-16,Kiosk,Meals,£4,EUR", '"amount": "£4" is given in two currencies'),
    ],
)
def test_a_late_fault_undoes_the_rows_before_it(row, message):
    with pytest.raises(Refusal, match=rf"spent\.csv, row 1002, column {message}"):
        load(HEADER + COFFEE * 1000 + row)
    assert not Expense.objects.exists()


def test_a_column_that_numbers_the_expenses_is_not_taken_for_the_employee():
    with pytest.raises(Refusal, match="no column is the employee id"):
        load("id,date,amount,currency\n1,2024-05-16,4,EUR\n2,2024-05-17,5,EUR")


def test_only_hr_imports_and_the_import_is_audited(cast):
    with pytest.raises(Refusal, match="Only HR"):
        load(HEADER + COFFEE, cast.manager.user)
    load(HEADER + COFFEE, cast.hr.user)
    assert AuditEntry.objects.get(event="expenses.imported").content.details["added"] == 1


def test_a_dry_run_totals_each_currency_and_saves_nothing(tmp_path, capsys):
    (path := tmp_path / "spent.csv").write_text(HEADER + COFFEE + "E1,2024-05-17,Rail,Travel,30,\n")
    call_command("import_expenses", path, "--dry-run", "--currency", "gbp")
    assert "2 added (4.2 EUR, 30 GBP)" in capsys.readouterr().out
    assert not Expense.objects.exists()
