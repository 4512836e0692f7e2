import pytest

from agents.reasoners.builtin.prefill.sums.evidence import evidence
from agents.tools.calculator.rules import fields_read
from hrassist.employees.models import Employee
from policies.models import Rule
from policies.rules import eligibility
from tests.agents.tools.calculator.asking import ask
from tests.agents.tools.calculator.test_sums import OVERTIME, RATE, SALE
from tests.policies.library import library_fixture  # noqa: F401


def test_a_sum_needs_access_to_every_field_that_its_conditions_read(library, cast):
    library.publish(SALE.format("Only permanent staff may sell leave."))
    rule = Rule.objects.formulas().get()

    assert set(fields_read(rule, "")) >= set(eligibility.fields_read(rule)) != set()


@pytest.mark.parametrize("name", ["Zorblat Quux", "zorblat"])
def test_a_sum_for_an_unknown_person_is_not_the_askers(library, cast, name):
    library.publish(SALE.format(""))

    assert "nobody of that name" in ask(cast.employee, f"How much would {name} get for selling 3 days?").reply


def test_whoever_asked_for_the_work_is_not_the_one_paid(library, cast):
    library.publish(OVERTIME + RATE.removeprefix("# Terms"))
    own = ask(cast.employee, "How much for 4 hours of overtime?").reply

    assert "**" in own
    assert ask(cast.employee, "My manager asked me to do 4 hours of overtime, how much is that?").reply == own


def test_reports_who_left_make_nobody_a_manager(cast):
    rule = Rule(conditions=[{"field": "manager", "op": "is", "value": "managers"}])
    assert eligibility.judge(rule, cast.manager).verdict is True

    cast.manager.reports.update(state=Employee.State.LEFT)

    assert eligibility.judge(rule, cast.manager).verdict is not True


def test_the_day_named_chooses_the_rate(library, cast):
    library.publish(
        f"{RATE}\n## Overtime\n\nOvertime on weekdays is paid at 1.25 times your hourly rate. "
        "Overtime on Sundays is paid at 1.75 times your hourly rate.\n"
    )

    reply = ask(cast.employee, "How much for 2 hours of overtime on Thursday?").reply

    assert "1.25" in reply and "1.75" not in reply


@pytest.mark.parametrize("share", ["the rate listed for your grade", "your level's percentage"])
def test_a_share_named_by_its_row_comes_from_the_table(library, cast, share):
    table = "| Grade | Award |\n|---|---|\n| B | 4% |\n| C | 9% |\n"
    library.publish(f"# Pay\n\n## Incentive\n\nThe incentive is your annual salary times {share}.\n\n{table}")

    assert "award" in Rule.objects.formulas().get().expression


def test_a_distance_points_to_a_sum_only_if_a_rule_takes_it(library, cast):
    question = "I did 80 miles on Monday, what do I claim?"
    assert evidence(question) == 1

    library.publish("# Travel\n\n## Mileage\n\nMileage is reimbursed at 45p per mile.\n")

    assert evidence(question) > 1


def test_leave_above_what_carries_over_is_a_sum(library, cast):
    library.publish("# Leave\n\n## Year end\n\nA maximum of 5 days of annual leave carries forward.\n")

    assert evidence("How much of my annual leave is above the carry forward cap?") > 1
