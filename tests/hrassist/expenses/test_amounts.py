"""What counts as spending, and which files are not expenses at all."""

from decimal import Decimal

import pytest
from django.core.management import call_command
from django.db.models import Sum

from hrassist.employees.models import Employee
from hrassist.errors import Held, Refusal
from hrassist.expenses.models import Expense
from hrassist.files.tables.conventions import Hints
from hrassist.files.tables.questions import Unanswered
from hrassist.intake.expenses.services import import_expenses

pytestmark = pytest.mark.usefixtures("cast")


def load(headers, *rows, values=None, **options):
    lines = [f"Employee,Date,Merchant,{headers}", *(f"E2,2026-03-{day},{row}" for day, row in enumerate(rows, 10))]
    hints = Hints(currency="EUR", values=values or {})
    return import_expenses("\n".join([*lines, ""]).encode(), "card.csv", actor=None, hints=hints, **options)


def totals():
    return dict(Expense.objects.values_list("currency").annotate(Sum("amount")))


@pytest.mark.parametrize(
    ("headers", "rows"),
    [
        ("Amount,Debit/Credit", ["Rail,90,Debit", "Rail,30,Credit"]),
        ("Amount,D/C", ["Rail,90,D", "Rail,-30,C"]),
        ("Amount,Type", ["Rail,-90,Sale", "Rail,30,Return"]),
        ("Debit,Credit", ["Rail,90,", "Rail,0.00,30"]),
        ("Amount,Status", ["Rail,60,Approved", "Spa,700,REJECTED", "Spa,,Draft"]),
        ("Amount", ["Rail,90", "Cafe,0", "Rail,-30", "PAYMENT - THANK YOU,-500"]),
        ("Amount,Tax amount,Net amount", ["Rail,60,10,50"]),
        ("Amount,Currency,Foreign amount,Foreign currency", ["Inn,60,EUR,9000,JPY"]),
        ("Currency,Foreign amount,Amount (EUR)", ["Inn,JPY,9000,60"]),
    ],
)
def test_only_what_was_spent_is_counted(headers, rows):
    load(headers, *rows)
    assert totals() == {"EUR": 60}


def test_a_bare_dollar_sign_is_the_dollar_that_the_company_pays_in():
    Employee.objects.update(pay_currency="CAD")
    load("Amount", "Rail,$60.00")
    assert totals() == {"CAD": 60}


def test_an_unfamiliar_status_is_asked_about():
    rows = ["Rail,60,Approved", "Spa,700,Bounced", "Inn,5,Signed off"]
    with pytest.raises(Unanswered, match='"Bounced" and 1 more are unfamiliar'):
        load("Amount,Status", *rows)
    load("Amount,Status", *rows, values={"Status: Bounced": "skip", "Status: Signed off": "spending"})
    assert totals() == {"EUR": 65}


@pytest.mark.parametrize("headers", ["Currency,Foreign Amount,Amount", "Original Currency,Original Amount,Amount"])
def test_two_amounts_beside_one_currency_get_a_question(headers):
    rows = ["Inn,KRW,90000,61.20", "Rail,EUR,,14.00"]
    with pytest.raises(Unanswered, match="several amounts"):
        load(headers, *rows)
    load(headers, *rows, values={"Amount column": headers.split(",")[1]})
    assert totals() == {"KRW": 90000, "EUR": 14}


def test_a_statement_of_negative_charges_is_asked_about_once():
    with pytest.raises(Unanswered, match=r'most amounts are negative.*--value "Amount: negative=ANSWER"'):
        load("Amount", "Rail,-90", "Inn,(40.00)", "Rail,30")
    assert not Expense.objects.exists()
    load("Amount", "Rail,-90", "Inn,(40.00)", "Rail,30", values={"Amount: negative": "spending"})
    load("Amount", "Cafe,-4.50")
    assert totals() == {"EUR": Decimal("104.5")}
    with pytest.raises(Held, match="would count as refunds"):
        load("Amount", "Books,25")


@pytest.mark.parametrize(
    ("text", "corrections"),
    [
        ("Staff No,Name,Joined,Base Salary (EUR)\nE2,Tariq Whitlock,2021-04-06,51000.00\n", {}),
        ("Staff No,Start date,Remuneration\nE2,2021-04-06,51000.00\n", {"Remuneration": "amount"}),
        ("Staff No,Date,Type,Net pay\nE2,2026-03-31,Monthly,3100.00\n", {"Net pay": "amount"}),
        ("Staff No,Date,Amount\nE2,2026-03-31,4250.00\n", {}),
    ],
)
def test_pay_never_becomes_an_expense(text, corrections):
    Employee.objects.filter(employee_id="E2").update(pay=51000)
    with pytest.raises(Refusal, match=r"staff or payroll file|lists people's pay"):
        import_expenses(
            text.encode(), "staff.csv", actor=None, hints=Hints("EUR"), corrections=corrections, accept=True
        )
    assert not Expense.objects.exists()


def test_a_file_that_looks_like_a_payroll_is_held_until_it_is_accepted(tmp_path, capsys):
    (path := tmp_path / "march.csv").write_text("Employee,Date,Category,Amount (EUR)\nE2,2026-03-31,Overtime,310\n")
    call_command("import_expenses", path, "--dry-run")
    assert "would be held for HR. It looks like a payroll" in capsys.readouterr().err
    with pytest.raises(Held, match="looks like a payroll"):
        call_command("import_expenses", path)
    assert not Expense.objects.exists()
    call_command("import_expenses", path, "--accept")
    call_command("import_expenses", path)
    assert totals() == {"EUR": 310}


def test_everyone_who_is_not_an_employee_is_named_in_one_refusal():
    rows = "".join(f"X{number},2026-03-02,Rail,9,EUR\n" for number in range(40))
    with pytest.raises(Refusal, match=r'not found: 40 \("X0" in row 2, .* and 30 more\)'):
        import_expenses(f"Employee,Date,Merchant,Amount,Currency\n{rows}".encode(), "card.csv", actor=None)
