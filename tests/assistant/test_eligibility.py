import pytest
from dateutil.relativedelta import relativedelta
from django.utils import timezone

from agents.tools import registry
from agents.tools.base import ToolContext
from hrassist.employees.access import Viewer
from hrassist.employees.models import Employee
from hrassist.text import numbers
from policies.models import Document, Rule

BENEFITS = """# Benefits

## Career break

Staff with three years' service may take a career break of up to 6 months.

## Company car

A company car is available to staff in grade C or above.

## Gym pass and cycle scheme

Permanent staff receive a gym pass. All employees can join the cycle scheme.

## Childcare vouchers

Permanent employees who have a child under five receive childcare vouchers.

## Parking permit

Staff based in York receive a parking permit.

## Allowances

| Grade | Phone allowance | Book allowance |
|---|---|---|
| B | £10 | £50 |
| D | £20 | £90 |

Probationers do not get a phone allowance.

## Profit share

Probationers are not eligible for the profit share.

## Old pension

The cut-off for the old pension is 01.04.2021, by the day that you joined.

## Eye tests

Eye tests are booked through reception.
"""


@pytest.fixture
def check(cast, publish):
    publish(BENEFITS, "benefits.md")
    Rule.objects.update(status="approved")

    def check(asker, benefit, person="me"):
        arguments = {"question": f"Am I eligible for {benefit}?", "person": person}
        asker.refresh_from_db()
        asker.user.employee = asker
        context = ToolContext(Viewer.of(asker.user))
        found = registry.call("find_conditions", arguments, context)
        if "rules" not in found.memory:
            return found
        arguments = {"rules": found.memory["rules"], "passage": found.memory["chunk"], "person": person}
        return registry.call("check_eligibility", arguments, context)

    return check


@pytest.mark.parametrize(
    ("who", "benefit", "opening", "fact"),
    [
        ("employee", "a career break", "Yes", "3 February 2020"),
        ("employee", "a company car", "No", "grade is B"),
        ("manager", "a company car", "Yes", "grade is D"),
        ("colleague", "the gym pass", "No", "status is Probation"),
        ("colleague", "the cycle scheme", "Yes", "all employees"),
        ("colleague", "the profit share", "No", "status is Probation"),
        ("colleague", "the phone allowance", "No", "status is Probation"),
        ("colleague", "a parking permit", "Yes", "location is York"),
        ("employee", "a parking permit", "No", "location is Leeds"),
        ("colleague", "childcare vouchers", "No", "status is Probation"),
        ("employee", "childcare vouchers", "You meet the conditions that the record can settle", "child under five"),
    ],
)
def test_the_answer_names_the_deciding_fact(cast, check, who, benefit, opening, fact):
    result = check(getattr(cast, who), benefit)
    assert result.reply.startswith(opening)
    assert fact in result.reply
    assert result.citations[0].quote in result.citations[0].passage


def test_approved_rules_that_disagree_give_no_verdict(cast, check):
    both = list(Rule.objects.filter(title="Gym pass and cycle scheme").values_list("pk", flat=True))
    reply = registry.call("check_eligibility", {"rules": both}, ToolContext(Viewer.of(cast.colleague.user))).reply
    assert reply.startswith("Permanent staff") and "status is Probation" in reply and "eligible" not in reply


def test_a_sentence_for_one_group_does_not_shut_out_the_next(cast, check, publish):
    text = "Permanent staff receive a locker with a key. Probationary staff receive a shared one."
    publish(f"# Site\n\n## Lockers\n\n{text}\n", "site.md")
    Rule.objects.update(status="approved")
    reply = check(cast.colleague, "a locker with a key").reply
    assert "shared one" in reply and not reply.startswith("No")


def test_an_exclusion_from_one_column_of_a_table_is_no_verdict_on_another(cast, check):
    assert not check(cast.colleague, "the book allowance").reply.startswith("No")


def test_short_service_is_told_when_it_will_be_enough(cast, check):
    hired = timezone.localdate() - relativedelta(years=3) + relativedelta(days=2)
    Employee.objects.filter(pk=cast.employee.pk).update(hire_date=hired)
    reply = check(cast.employee, "a career break").reply
    assert reply.startswith("No")
    assert numbers.day(hired + relativedelta(years=3)) in reply


def test_a_missing_hire_date_is_not_assumed(cast, check):
    Employee.objects.filter(pk=cast.employee.pk).update(hire_date=None)
    assert check(cast.employee, "a career break").reply.startswith("That depends")


def test_a_benefit_without_a_rule_gets_no_verdict(cast, check):
    for benefit in ("eye tests", "a company boat"):
        assert not check(cast.employee, benefit).reply.startswith(("Yes", "No,"))


@pytest.mark.parametrize("status", ["draft", "rejected"])
def test_an_unapproved_rule_gives_the_clause_and_the_facts_but_no_verdict(cast, check, status):
    Rule.objects.update(status=status)
    reply = check(cast.employee, "a company car").reply
    assert reply.startswith("A company car is available to staff in grade C or above.")
    assert "the grade is B" in reply and "eligible" not in reply
    assert check(cast.manager, "a company car", "E2").outcome == "denied"


def test_a_place_that_a_clause_names_is_shown_from_the_record(cast, check):
    Rule.objects.all().delete()
    assert "location is Leeds" in check(cast.employee, "a parking permit").reply


def test_a_clause_without_a_rule_is_shown_with_the_fact_that_it_needs(cast, check):
    assert "hire date is 3 February 2020" in check(cast.employee, "the old pension").reply


def test_a_passage_that_the_asker_may_not_read_cannot_be_checked(cast, check):
    passage = Rule.objects.first().chunk_id
    Document.objects.update(hr_only=True)
    result = registry.call("check_eligibility", {"passage": passage}, ToolContext(Viewer.of(cast.employee.user)))
    assert (result.standing, result.citations) == ("bad_call", [])


def test_a_manager_may_check_service_but_not_a_grade(cast, check):
    allowed, refused = (check(cast.manager, benefit, "E2") for benefit in ("a career break", "a company car"))
    assert allowed.reply.startswith("Yes, Tariq Whitlock is eligible")
    assert [name for name, _ in allowed.events] == ["records.read"]
    assert (refused.outcome, refused.events[0][0]) == ("denied", "access.refused")
    assert check(cast.colleague, "a career break", "E2").outcome == "denied"
    assert "grade is B" in check(cast.hr, "a company car", "E2").reply


def test_chat_applies_the_clause_to_the_asker_or_to_the_person_named(cast, chat, check, labelled):
    assert chat(cast.colleague, labelled("eligible none | Can I get a gym pass?")).answer.startswith("No")
    named = labelled("eligible none | Is [Tariq](person) eligible for a career break?")
    assert "Yes, Tariq" in chat(cast.manager, named).answer
    assert "Tariq" not in chat(cast.manager, named, labelled("> eligible none | and me?")).answer
