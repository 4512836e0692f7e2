from datetime import date

import pytest
from dateutil.relativedelta import relativedelta
from django.utils import timezone

from agents.reasoners.builtin.prefill import eligibility
from agents.tools import registry
from agents.tools.base import Request, ToolContext
from hrassist.employees.access import Viewer
from hrassist.employees.models import Employee
from hrassist.text import numbers
from policies.models import Rule
from policies.rules.eligibility import choosing
from policies.search import thesaurus

BENEFITS = """# Benefits

## Career break

Staff with three years' service may take a career break of up to 6 months.

## Company car

A company car is available to staff in grade C or above.

## Gym pass and cycle scheme

Permanent staff receive a gym pass. All employees can join the cycle scheme.

## Dental plan

Permanent employees are eligible for the dental plan. Probationers are also eligible.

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

## Eye tests

Eye tests are booked through reception.
"""


@pytest.fixture
def check(cast, publish):
    publish(BENEFITS, "benefits.md")

    def check(asker, benefit, person="me"):
        arguments = {"question": f"Am I eligible for {benefit}?", "person": person}
        asker.refresh_from_db()
        asker.user.employee = asker
        context = ToolContext(Viewer.of(asker.user))
        found = registry.call("find_conditions", arguments, context)
        if "rules" not in found.memory:
            return found
        return registry.call("check_eligibility", {"rules": found.memory["rules"], "person": person}, context)

    return check


@pytest.mark.parametrize(
    ("who", "benefit", "opening", "fact"),
    [
        ("employee", "a career break", "Yes", "3 February 2020"),
        ("employee", "a company car", "No", "grade is B"),
        ("manager", "a company car", "Yes", "grade is D"),
        ("colleague", "the gym pass", "No", "status is Probation"),
        ("colleague", "the cycle scheme", "Yes", "all employees"),
        ("colleague", "the dental plan", "Yes", "Probationers are also eligible"),
        ("colleague", "the phone allowance", "No", "status is Probation"),
        ("colleague", "the profit share", "No", "status is Probation"),
        ("colleague", "the book allowance", "Yes", "£50"),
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


def test_only_a_draft_says_that_it_is_unapproved_and_a_rejected_rule_is_not_used(cast, check):
    assert "not yet approved" in check(cast.employee, "a company car").reply
    Rule.objects.update(status="approved")
    assert "not yet approved" not in check(cast.employee, "a company car").reply
    Rule.objects.update(status="rejected")
    assert "grade is B" not in check(cast.employee, "a company car").reply


def test_a_manager_may_check_service_but_not_a_grade(cast, check):
    allowed, refused = (check(cast.manager, benefit, "E2") for benefit in ("a career break", "a company car"))
    assert allowed.reply.startswith("Yes, Tariq Whitlock is eligible")
    assert [name for name, _ in allowed.events] == ["records.read"]
    assert (refused.outcome, refused.events[0][0]) == ("denied", "access.refused")
    assert check(cast.colleague, "a career break", "E2").outcome == "denied"
    assert "grade is B" in check(cast.hr, "a company car", "E2").reply


def test_chat_applies_the_clause_to_the_asker_or_to_the_person_named(cast, chat, publish):
    publish(BENEFITS, "benefits.md")
    Employee.objects.filter(pk=cast.employee.pk).update(hire_date=date(2015, 6, 1))
    assert chat(cast.colleague, "Can I get a gym pass?").answer.startswith("No")
    assert "1 June 2015" in chat(cast.manager, "Is Tariq eligible for a career break?").answer
    assert "your" not in chat(cast.manager, "Are interns eligible for a gym pass?").answer


@pytest.mark.parametrize("whom", ["Is my manager", "Are my direct reports"])
def test_a_relation_is_asked_for_by_name(cast, whom):
    question = f"{whom} eligible for a company car?"

    _, result = eligibility.check(Request(Viewer(cast.manager.user, cast.manager), question, question, {}, False), [])

    assert "one person at a time" in result.reply


def test_a_benefit_is_found_with_a_word_inside_its_name():
    assert choosing._share(thesaurus.concepts("company car"), "A company electric car is offered.") == 1
