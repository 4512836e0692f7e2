from decimal import Decimal

import pytest

from agents.models import Outcome
from hrassist.employees.models import Employee
from hrassist.errors import Refusal
from policies import rules
from policies.models import Document, Rule
from tests.agents.tools.calculator.asking import ask
from tests.policies.library import library_fixture  # noqa: F401

SALE = "# Guide\n\n## Selling leave\n\nThe payment is your monthly salary divided by 22, times the days sold. {}\n"
OVERTIME = "# Guide\n\n## Overtime\n\nOvertime is paid at 1.5 times your hourly rate.\n"
RATE = "# Terms\n\n## Rates\n\nYour hourly rate is your monthly salary divided by 176.\n"
SELL_ALL = "How much would I get for selling my annual leave?"


def holding(person, days, pay):
    person.balances.filter(leave_type__key="annual_leave").update(amount=Decimal(days))
    Employee.objects.filter(pk=person.pk).update(pay=pay)
    person.refresh_from_db()
    return person


def test_part_days_are_paid(library, cast):
    library.publish(SALE.format(""))

    reply = ask(holding(cast.employee, "7.5", 4400), SELL_ALL).reply

    assert "**1,500 GBP**" in reply and "7.5 days" in reply


def test_a_cap_that_bites_is_named_and_quoted(library, cast):
    library.publish(SALE.format("You may sell at most 10 days a year."))

    result = ask(holding(cast.employee, "18", 2200), SELL_ALL)

    assert "**1,000 GBP**. The cap of 10 days applies." in result.reply
    assert result.citations[1].quote == "You may sell at most 10 days a year."
    assert "cap" not in ask(cast.employee, "How much for selling 3 days?").reply


def test_money_is_rounded_once(library, cast):
    library.publish(SALE.format(""))

    assert "**545.45 GBP**" in ask(holding(cast.employee, "12", 1000), SELL_ALL).reply


def test_a_missing_value_is_not_zero(library, cast):
    library.publish(SALE.format(""))

    result = ask(holding(cast.employee, "12", None), SELL_ALL)

    assert result.outcome == Outcome.NOT_FOUND and "**" not in result.reply


def test_only_an_approved_rule_is_no_estimate_and_a_rejected_one_is_not_used(library, cast):
    library.publish(SALE.format(""))
    assert "estimate" in ask(cast.employee, SELL_ALL).reply

    Rule.objects.update(status=Rule.Status.APPROVED)
    assert "estimate" not in ask(cast.employee, SELL_ALL).reply

    Rule.objects.update(status=Rule.Status.REJECTED)
    assert ask(cast.employee, SELL_ALL).outcome == Outcome.NOT_FOUND


def test_a_term_is_taken_only_from_documents_that_the_asker_may_read(library, cast):
    library.publish(OVERTIME)
    library.publish(RATE, "terms.md")
    question = "How much for 2 hours of overtime?"
    result = ask(cast.employee, question)
    assert "**75 GBP**" in result.reply
    assert [citation.document for citation in result.citations] == ["Guide", "Terms"]

    Document.objects.filter(source="terms.md").update(hr_only=True)
    result = ask(cast.employee, question)
    assert result.outcome == Outcome.NOT_FOUND and "176" not in result.model_dump_json()


def test_a_missing_figure_is_asked_for_and_can_be_changed(library, cast):
    library.publish(OVERTIME + RATE.removeprefix("# Terms"))

    question = ask(cast.employee, "How much will my overtime pay be?")
    first = ask(cast.employee, "4", after=question)

    assert question.outcome == Outcome.CLARIFY and "how many hours" in question.reply
    assert "**150 GBP**" in first.reply
    assert "**225 GBP**" in ask(cast.employee, "make it 6", after=first).reply


@pytest.mark.parametrize("extra", ["for 2 weeks", "at 80%", "if I earned £9,000", "or some of it", "3 days or 5 days"])
def test_a_figure_without_a_place_is_asked_about(library, cast, extra):
    library.publish(SALE.format(""))

    assert ask(cast.employee, f"How much would I get for selling my annual leave {extra}?").outcome == Outcome.CLARIFY


@pytest.mark.parametrize("question", ["What would Tariq get for selling 2 days?", "How much is Tariq's severance pay?"])
def test_a_sum_from_pay_is_refused_to_a_manager_with_or_without_a_formula(library, cast, question):
    library.publish(SALE.format(""))

    assert ask(cast.manager, question).outcome == Outcome.DENIED
    assert ask(cast.hr, question).outcome != Outcome.DENIED


def test_nothing_is_calculated_for_someone_whom_the_clause_shuts_out(library, cast):
    library.publish(SALE.format("Employees on probation cannot sell leave."))

    reply = ask(cast.colleague, SELL_ALL).reply

    assert "Probation" in reply and "**" not in reply


def test_a_clause_that_is_not_understood_is_quoted_beside_the_pay(library, cast):
    library.publish("# Guide\n\n## Profit share\n\nThe profit share is your salary multiplied by the company factor.\n")

    result = ask(cast.employee, "How much is my profit share?")

    assert "company factor" in result.reply and "4,400 GBP" in result.reply and "**" not in result.reply


def test_a_formula_is_described_in_words_and_checked(library, cast):
    library.publish(SALE.format(""))
    standard = rules.standard_variables()

    assert rules.describe(Rule.objects.formulas().get()) == "monthly salary ÷ 22 × days sold"
    rules.check("annual_pay / 260 * min(annual_leave_balance, 5)", standard)
    for bad in ("wage * 2", "annual_pay / 0", "annual_pay +", ""):
        with pytest.raises(Refusal):
            rules.check(bad, standard)
