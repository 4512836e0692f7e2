import pytest

from agents.tools.calculator.rules import fields_read
from hrassist.employees.models import Employee
from policies.models import Rule
from policies.rules import eligibility, engine
from tests.agents.tools.calculator.asking import ask
from tests.agents.tools.calculator.test_sums import OVERTIME, RATE, SALE

pytestmark = pytest.mark.usefixtures("keywords_only")


def test_a_sum_needs_access_to_every_field_that_its_conditions_read(library, cast):
    library.publish(SALE.format("Only permanent staff may sell leave."))
    rule = Rule.objects.formulas().get()

    assert set(fields_read(rule, "")) >= set(eligibility.fields_read(rule)) != set()


@pytest.mark.parametrize("name", ["Zorblat Quux", "zorblat"])
def test_a_sum_for_an_unknown_person_is_not_the_askers(library, cast, name):
    library.publish(SALE.format(""))

    assert (
        "nobody of that name"
        in ask(cast.employee, f"How much would [{name}](person) get for selling [3 days](quantity)?").reply
    )


def test_whoever_asked_for_the_work_is_not_the_one_paid(library, cast):
    library.publish(OVERTIME + RATE.removeprefix("# Terms"))
    own = ask(cast.employee, "How much for [4 hours](quantity) of overtime?").reply

    assert "**" in own
    assert (
        ask(cast.employee, "My manager asked me to do [4 hours](quantity) of overtime, how much is that?").reply == own
    )


def test_a_follow_up_stays_with_the_person_until_the_asker_speaks_of_themselves(library, cast, monkeypatch):
    monkeypatch.setattr(engine, "reader_for", lambda viewer, employee: viewer)
    library.publish(SALE.format(""))
    first = ask(cast.hr, "What would [Tariq](person) get for [2 days](quantity)?")

    assert ask(cast.hr, "and [3](quantity)?", first).reply.startswith("For Tariq Whitlock, that comes to **600 GBP**")
    assert "Tariq" not in ask(cast.hr, "and me?", first).reply


def test_reports_who_left_make_nobody_a_manager(cast):
    rule = Rule(conditions=[{"field": "manager", "op": "is", "value": "managers"}])
    assert eligibility.judge(rule, cast.manager).verdict is True

    cast.manager.reports.update(state=Employee.State.LEFT)

    assert eligibility.judge(rule, cast.manager).verdict is not True


def test_conditions_that_are_no_longer_drafted_still_apply(cast):
    permanent, also = (
        {"field": "status", "value": "permanent"},
        {"field": "status", "op": "also", "value": "probationers"},
    )
    ranked = {"field": "grade", "op": "at_least", "value": "C", "ladder": ["D", "C", "B"]}

    assert eligibility.judge(Rule(conditions=[permanent]), cast.colleague).verdict is False
    assert eligibility.judge(Rule(conditions=[permanent, also]), cast.colleague).verdict is True
    assert eligibility.judge(Rule(conditions=[ranked]), cast.employee).verdict is True


def test_the_day_named_chooses_the_rate(library, cast):
    library.publish(
        "# Pay\n\n## Overtime\n\nOvertime on weekdays is paid at 1.25 times your hourly rate. "
        "Overtime on Sundays is paid at 1.75 times your hourly rate.\n"
    )
    library.publish(RATE, "terms.md")

    reply = ask(cast.employee, "How much for [2 hours](quantity) of overtime on a weekday?").reply

    assert "**62.50 GBP**" in reply


@pytest.mark.parametrize("share", ["the rate listed for your grade", "the award"])
def test_a_share_named_by_its_row_comes_from_the_table(library, cast, share):
    table = "| Grade | Award |\n|---|---|\n| B | 4% |\n| C | 9% |\n"
    library.publish(f"# Pay\n\n## Incentive\n\nThe incentive is your annual salary times {share}.\n\n{table}")

    assert "award" in Rule.objects.formulas().get().expression
