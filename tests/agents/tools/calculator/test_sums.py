from decimal import Decimal

import pytest

from agents.models import Outcome
from agents.reasoners.builtin.prefill.sums import formulas
from agents.tools import registry
from agents.tools.base import ToolContext
from hrassist.employees.access import Viewer
from hrassist.employees.models import Employee
from hrassist.errors import Refusal
from policies import rules
from policies.models import Document, Rule
from tests.agents.tools.calculator.asking import ask, request_of

pytestmark = pytest.mark.usefixtures("keywords_only")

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
    assert "You may sell at most 10 days a year." in result.reply
    assert "The cap" not in ask(cast.employee, "How much for selling [3 days](quantity)?").reply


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
    question = "How much for [2 hours](quantity) of overtime?"
    result = ask(cast.employee, question)
    assert "**75 GBP**" in result.reply
    assert [citation.document for citation in result.citations] == ["Guide", "Terms"]

    Document.objects.filter(source="terms.md").update(hr_only=True)
    result = ask(cast.employee, question)
    assert result.outcome == Outcome.NOT_FOUND and "176" not in result.model_dump_json()


def test_a_missing_figure_is_asked_for_and_can_be_changed(library, cast):
    library.publish(OVERTIME + RATE.removeprefix("# Terms"))

    question = ask(cast.employee, "How much will my overtime pay be?")
    first = ask(cast.employee, "[4](quantity)", after=question)

    assert question.outcome == Outcome.CLARIFY and "how many hours" in question.reply
    assert "**150 GBP**" in first.reply
    assert "**225 GBP**" in ask(cast.employee, "make it [6](quantity)", after=first).reply


@pytest.mark.parametrize(
    "extra",
    [
        "for [2 weeks](quantity)",
        "at [80%](quantity)",
        "or [some](quantity) of it",
        "[3](quantity) or [5](quantity)",
        "say 4 or 6",
        "or at least part of it",
        "but only a few days",
    ],
)
def test_a_figure_without_a_place_is_asked_about(library, cast, extra):
    library.publish(SALE.format(""))

    result = ask(cast.employee, f"How much would I get for selling my annual leave {extra}?")

    assert (result.outcome, [field.name for field in result.card.missing]) == (Outcome.CLARIFY, ["leave"])


@pytest.mark.parametrize(
    "question",
    [
        "What would [Tariq](person) get for selling [2 days](quantity)?",
        "How much is [Tariq](person)'s sick leave worth?",
    ],
)
def test_a_sum_from_pay_is_refused_to_a_manager_with_or_without_a_formula(library, cast, question):
    library.publish(SALE.format(""))

    assert ask(cast.manager, question).outcome == Outcome.DENIED
    assert ask(cast.hr, question).outcome != Outcome.DENIED


@pytest.mark.parametrize(
    ("words", "days"),
    [
        ("[a dozen](quantity) days", 12),
        ("[half a day](quantity)", 0.5),
        ("[two and a half](quantity) unused days", 2.5),
        ("[half](quantity) of it", 9),
        ("the rest after [5 days](keep) in June", 13),
    ],
)
def test_a_marked_figure_is_read_in_any_form(library, cast, words, days):
    library.publish(SALE.format(""))

    assert f"**{days * 100:,.0f} GBP**" in ask(holding(cast.employee, "18", 2200), f"What if I sell {words}?").reply


def test_a_figure_that_the_reader_passed_over_is_offered_each_way(library, cast):
    library.publish(SALE.format(""))

    found = formulas.candidates(request_of(cast.employee, "How much if I sell, say 4?"))

    assert [item.values["figures"] for item in found] == [{"leave": "4"}, {"leave_kept": "4"}, {}]
    assert all(item.fit <= 0.5 and not item.key for item in found)


@pytest.mark.parametrize("part", ["some of my", "most of my", "a bit of", "some annual"])
def test_an_unstated_part_is_asked_for_even_if_the_reader_hears_all(library, cast, part):
    library.publish(SALE.format(""))

    result = ask(cast.employee, f"What would selling {part} leave pay?", options="all=yes")

    assert (result.outcome, [field.name for field in result.card.missing]) == (Outcome.CLARIFY, ["leave"])
    assert "**" in ask(cast.employee, "I need some money. What is the most I get for selling leave?").reply


def test_all_of_it_replaces_the_earlier_figure(library, cast):
    library.publish(SALE.format(""))
    some = ask(holding(cast.employee, "18", 2200), "What if I sell [2](quantity)?")

    assert "**1,800 GBP**" in ask(cast.employee, "and the lot?", some, "all=yes").reply


def test_only_an_approved_rule_says_that_a_sum_does_not_apply(library, cast):
    library.publish(SALE.format("Employees on probation cannot sell leave."))

    draft = ask(cast.colleague, SELL_ALL).reply
    Rule.objects.update(status=Rule.Status.APPROVED)
    approved = ask(cast.colleague, SELL_ALL).reply

    assert draft.startswith("If the passage below applies to you") and "does not apply" not in draft
    assert "status is Probation" in draft and "on probation cannot sell" in draft
    assert "does not apply" in approved and "Probation" in approved and "**" not in approved


def test_vesting_is_shown_beside_the_sum_and_is_no_condition(library, cast):
    library.publish(
        "# Pay\n\n## Pension\n\nWe match contributions up to 5% of salary. It vests after 9 years of service."
    )

    reply = ask(cast.employee, "What is the match on [4%](quantity)?").reply

    assert "**2,112 GBP**" in reply and "vests after 9 years" in reply
    assert Rule.objects.formulas().get().conditions == []


def test_a_question_about_what_the_passage_leaves_out_gets_the_passage(library, cast):
    library.publish("# Travel\n\n## Cycling\n\nWe pay 20p per mile cycled. Lunchtime errands are not covered.\n")

    errand = ask(cast.employee, "What do I get for [6 miles](quantity) of errands?")

    assert (errand.outcome, "**" in errand.reply) == (Outcome.NOT_FOUND, False)
    assert "errands are not covered" in errand.reply
    assert "**1.20 GBP**" in ask(cast.employee, "What do I get for [6 miles](quantity) to a client?").reply


def test_a_draft_is_not_applied_while_an_amount_beside_it_is_unread(library, cast):
    library.publish(SALE.format("A handling fee of £15 comes off."))

    draft = ask(cast.employee, SELL_ALL)
    Rule.objects.update(status=Rule.Status.APPROVED)

    assert (draft.outcome, "handling fee" in draft.reply, "**" in draft.reply) == (Outcome.NOT_FOUND, True, False)
    assert ask(cast.employee, SELL_ALL).outcome == Outcome.ANSWERED


def test_a_model_is_given_every_rule_with_its_unit_and_else_the_clauses(library, cast):
    context = ToolContext(Viewer.of(cast.employee.user), is_for_model=True)
    library.publish(SALE.format("Your daily rate is your annual salary divided by 250."))

    found = registry.call("find_rule", {"question": "how many weeks is selling sick leave"}, context).observation
    rate = registry.call("apply_rule", {"rule": Rule.objects.get(defines="daily_rate").pk}, context).observation
    Rule.objects.all().delete()
    bare = registry.call("find_rule", {"question": "selling leave"}, context)

    assert found.count("It gives: money") == 2 and "money for one day" in found
    assert rate.count("211.20 GBP a day") == 2
    assert "divided by 22" in bare.observation and bare.citations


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


@pytest.mark.parametrize(
    ("clause", "periods"),
    [
        ("The yearly clothing allowance is 20% of your monthly salary.", []),
        ("An allowance of 40% of monthly pay is given once a year.", []),
        ("Staff earn 24 days a year credited each month.", []),
        ("Staff are paid the annual travel allowance monthly.", []),
        ("The festival allowance is 50% of your monthly salary.", [""]),
        ("We pay 5% of your monthly salary each month.", ["month"]),
    ],
)
def test_an_amount_is_monthly_only_if_its_clause_says_so(library, clause, periods):
    library.publish(f"# Pay\n\n## Extras\n\n{clause}\n")

    assert [rule.period for rule in Rule.objects.formulas()] == periods
