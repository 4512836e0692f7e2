"""Model-written clauses in the styles of several countries' handbooks, and what each demands."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from policies.models import Chunk
from policies.rules.conditions import Condition, describe
from policies.rules.eligibility.sections import rules_in

CLAUSES = """
Regular full-time employees are eligible for dental cover after 90 days of employment. => status is Regular; status is full-time; service at_least 90 days
Temporary and seasonal workers are not eligible for holiday pay. => status is_not Temporary and seasonal
Tuition aid is available to full-time staff who have completed their introductory period. => status is full-time; status is_not probation
Interns do not accrue PTO. => status is_not Interns
Employees hired on or after October 1, 2024 are not eligible for the incentive. => hire_date below 2024-10-01
Employees at level L5 or above receive an equity refresh. => grade at_least L5
Non-exempt employees are entitled to overtime pay. => status is Non-exempt
This policy does not apply to contractors or interns. => status is_not contractors or interns
Colleagues with 26 weeks' continuous service can request a career break. => service at_least 26 weeks
Once you have passed your probation you can join the cycle scheme. => status is_not probation
Private medical insurance is offered to staff in Bands 4 to 6. => grade is 4 to 6
A car allowance is paid to employees at Grade 7 and above. => grade at_least 7
Staff based in Leeds receive a parking permit. => other is Leeds
Only permanent staff may buy extra holiday. => status is permanent
Employees who joined before 1 April 2015 are entitled to the final salary pension. => hire_date below 2015-04-01
Probationary employees shall not be entitled to the rice subsidy. => status is_not Probationary
Every employee who has rendered at least one year of service shall be entitled to five days of incentive leave. => service at_least 1 year
Gratuity is payable to employees who have completed five years of continuous service. => service at_least 5 years
Confirmed employees in grades M1, M2 and M3 can claim the driver allowance. => status is Confirmed; grade is M1, M2 and M3
Trainees and probationers are ineligible for the festival advance. => status is_not Trainees and probationers
Eligibility and limits: Confirmed staff are eligible for a Book Grant. => status is Confirmed
"""  # noqa: E501


def read(text, heading="Benefit"):
    return rules_in(Chunk(text=text, headings=[heading]), "Handbook")


def demands(rule):
    conditions = map(Condition.model_validate, rule.conditions)
    return "; ".join(f"{c.field} {c.op} {c.value}" + (f" #{c.either}" if c.either else "") for c in conditions)


@pytest.mark.parametrize(("clause", "expected"), [line.split(" => ") for line in CLAUSES.strip().splitlines()])
def test_a_clause_gives_its_conditions(clause, expected):
    assert [demands(rule) for rule in read(clause)] == [expected]


@pytest.mark.parametrize(
    "clause",
    [
        "Probation lasts six months.",
        "You get a voucher once the candidate has passed probation.",
        "Requests must be made at least 2 weeks in advance.",
        "Unused days expire after 12 months.",
        "Managers must approve requests within 5 days.",
        "Employees may take up to three months of unpaid leave.",
    ],
)
def test_a_period_that_is_not_service_gives_no_rule(clause):
    assert read(clause) == []


@pytest.mark.parametrize(
    "text",
    [
        "All employees except temporary staff may join the share plan.",
        "Managers or employees in grade 8 or higher may fly premium economy.",
        "Staff with two to five years of service get an extra day.",
        "Bursaries are for children of staff in Band A.",
        "Permanent staff may purchase leave, subject to their manager's approval.",
        "Permanent staff get a phone in grade 4 and above.",
        "Interns cannot take leave during the audit.",
        "Part-time employees with under 6 months of service are not eligible for the grant.",
        "Permanent staff receive a gym pass. It is not given to those still serving their trial period.",
        "Interns cannot join the scheme. Entry comes with the second year of service.",
    ],
)
def test_what_is_only_partly_understood_gives_no_rule(text):
    assert read(text) == []


def test_an_exclusion_stays_with_its_own_benefit():
    gym, car = read(
        "All employees receive a gym pass. Staff in grade 6 or above receive a car. Interns do not get a gym pass."
    )
    assert (demands(gym), demands(car)) == ("status is_not Interns", "grade at_least 6")


@settings(max_examples=150, derandomize=True, deadline=None)
@given(st.lists(st.sampled_from([*CLAUSES.split(), "\n- ", ":", " | ", "\n", "31 February"]), max_size=30))
def test_any_jumble_of_words_gives_rules_that_quote_their_passage(jumble):
    text = " ".join(jumble)
    for rule in read(text):
        assert rule.clause in text
        for condition in map(Condition.model_validate, rule.conditions):
            assert condition.clause in text
            assert describe(condition)
