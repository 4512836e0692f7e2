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
To be eligible, you must have worked for the Company for at least 12 months. => service at_least 12 months
Employees become eligible for the match upon completion of one (1) year of continuous service. => service at_least 1 year
Tuition aid is available to full-time staff who have completed their introductory period. => status is full-time; status is_not probation
Interns do not accrue PTO. => status is_not Interns
PTO may not be used during the first 60 days of employment. => service at_least 60 days
Employees hired on or after October 1, 2024 are not eligible for the incentive. => hire_date below 2024-10-01
Employees at level L5 or above receive an equity refresh. => grade at_least L5
Non-exempt employees are entitled to overtime pay. => status is Non-exempt
Employees who work at least 30 hours a week are eligible for the medical plan. => other is work at least 30 hours a week
Coverage begins after 30 days of employment. => service at_least 30 days
This policy does not apply to contractors or interns. => status is_not contractors or interns
All employees except temporary staff may join the share plan. => status is_not temporary
Colleagues with 26 weeks' continuous service can request a career break. => service at_least 26 weeks
Once you have passed your probation you can join the cycle scheme. => status is_not probation
Private medical insurance is offered to staff in Bands 4 to 6. => grade is 4 to 6
A car allowance is paid to employees at Grade 7 and above. => grade at_least 7
If you have less than two years' service, you will not qualify for redundancy pay. => service at_least 2 years
Company sick pay is not payable during the probationary period. => status is_not probation
You need 18 months of service by the due date to qualify for enhanced pay. => service at_least 18 months by the due date
Staff based in Leeds receive a parking permit. => other is Leeds
Only permanent staff may buy extra holiday. => status is permanent
Employees who joined before 1 April 2015 are entitled to the final salary pension. => hire_date below 2015-04-01
Line managers are eligible for a phone allowance. => manager is managers
Staff below Grade D are not entitled to first-class rail travel. => grade at_least D
Upon regularization, employees shall be entitled to HMO coverage. => status is_not probation
Probationary employees shall not be entitled to the rice subsidy. => status is_not Probationary
Every employee who has rendered at least one year of service shall be entitled to five days of incentive leave. => service at_least 1 year
Married male employees are entitled to seven days of paternity leave. => other is Married male
All employees, including probationary employees, are entitled to the meal allowance. => status also probationary
The salary loan may be availed of by regular employees with at least two (2) years of tenure. => status is regular; service at_least 2 years
Project-based and casual employees are excluded from the profit share. => status is_not Project-based and casual
Gratuity is payable to employees who have completed five years of continuous service. => service at_least 5 years
Confirmed employees in grades M1, M2 and M3 can claim the driver allowance. => status is Confirmed; grade is M1, M2 and M3
Earned leave can be availed only after confirmation. => status is_not probation
Trainees and probationers are ineligible for the festival advance. => status is_not Trainees and probationers
Eligibility: Permanent employees with a minimum of 3 years in the organisation. => status is Permanent; service at_least 3 years
Eligibility and limits: Confirmed staff are eligible for a Book Grant. => status is Confirmed
Women employees who have worked 80 days in the preceding 12 months are entitled to maternity benefit. => other is Women; other is worked 80 days in the preceding 12 months
Employees other than casuals are entitled to four weeks of annual leave. => status is_not casuals
Long service leave is available after 10 years of continuous service. => service at_least 10 years
Ongoing staff may purchase leave, subject to their manager's approval. => status is Ongoing; other is subject to their manager's approval
Employees with more than 3 years of service may take study leave; casuals cannot. => service above 3 years; status is_not casuals
Part-time employees with under 6 months of service are not eligible for the wellness grant. => status is_not Part-time #1; service at_least 6 months #1
Managers or employees in grade 8 or higher may fly premium economy. => manager is managers #1; grade at_least 8 #1
Employees receive a gift card, but not until they have completed 6 months of service. => service at_least 6 months
Employees are not eligible for the gym subsidy until they have passed probation. => status is_not probation
Employees on a performance plan are not eligible for a transfer. => other is_not performance plan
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


def test_a_list_of_requirements_belongs_to_its_lead_in():
    [rule] = read("To qualify you must:\n- be a regular employee\n- have 2 years of service\n- hold a driving licence")
    assert demands(rule) == "status is regular; service at_least 2 years; other is hold a driving licence"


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
