"""The next import must not count leave twice. The employee starts with 12 days."""

from datetime import UTC, datetime
from decimal import Decimal

import pytest
from django.core.exceptions import PermissionDenied

from hrassist.intake.employees.services import import_employees
from hrassist.schedule.leave import reconciling, services
from hrassist.schedule.leave.models import LeaveRequest
from tests.hrassist.schedule.leave.booking import approved, balance, clock_fixture, march, request  # noqa: F401

pytestmark = pytest.mark.usefixtures("clock")


def load(days, unit="Days", dry_run=False, **others):
    rows = "".join(f"{key},{amount}\n" for key, amount in {"E2": days, **others}.items())
    text = f"Employee ID,Annual Leave Balance ({unit})\n{rows}"
    return import_employees(text.encode(), "balances.csv", actor=None, dry_run=dry_run)


def state(cast):
    return balance(cast.employee).remaining, LeaveRequest.objects.filter(needs_check=True).count()


def on(clock, day):
    clock.now = datetime(2027, 3, day, 10, tzinfo=UTC)


def test_leave_deducted_on_entry_is_not_taken_off_again(cast):
    approved(cast.employee, march(8, 12))
    load(7, dry_run=True)
    assert balance(cast.employee).approved == 5

    load(7)
    load(7)

    assert state(cast) == (7, 0)
    assert "taken to include the leave of 8 to 12 March 2027" in balance(cast.employee).explained()[0]


def test_leave_deducted_day_by_day_is_followed(cast, clock):
    approved(cast.employee, march(8, 12))

    for day, figure in ((5, 12), (10, 10), (11, 9), (20, 7)):
        on(clock, day)
        load(figure)
        assert state(cast) == (7, 0)


def test_an_unchanged_balance_has_absorbed_nothing_even_after_the_leave(cast, clock):
    approved(cast.employee, march(8, 12))
    on(clock, 30)

    load(12)

    assert state(cast) == (7, 0)


@pytest.mark.parametrize("figure", [11, 10, 9, 8, 5])
def test_hr_may_have_entered_only_some_requests(cast, figure):
    for days in (march(8), march(9, 10), march(15, 18)):
        approved(cast.employee, days)

    load(figure)

    assert state(cast) == (5, 0)


@pytest.mark.parametrize("figure", [14, 9])
def test_the_accrual_that_others_got_is_allowed_for(cast, figure):
    approved(cast.employee, march(8, 12))

    load(figure, E1=25, E3=19, E4=21.5)

    assert state(cast) == (9, 0)


def test_after_a_reset_past_leave_is_gone_and_coming_leave_still_counts(cast, clock):
    approved(cast.employee, march(8, 12))
    approved(cast.employee, march(22, 23))
    on(clock, 15)

    plan = load(25)

    assert state(cast) == (23, 2)
    assert "may or may not include: 2" in plan.notices[0]


def test_an_unexplained_change_is_shown_until_hr_settles_it(cast):
    leave = approved(cast.employee, march(8, 12))
    load(8.5)
    assert state(cast) == (Decimal("3.5"), 1)
    assert "HR has yet to check" in balance(cast.employee).explained()[-1]

    with pytest.raises(PermissionDenied):
        reconciling.correct(leave, is_deducted=True, actor=cast.manager.user)
    reconciling.correct(leave, is_deducted=True, actor=cast.hr.user)

    assert state(cast) == (Decimal("8.5"), 0)


def test_cancelled_leave_is_given_back_once(cast):
    leave = approved(cast.employee, march(8, 12))
    load(7)

    services.cancel(leave, actor=cast.employee.user)
    assert state(cast) == (12, 0)
    load(12)

    assert state(cast) == (12, 0) and not balance(cast.employee).requests


@pytest.mark.parametrize(("last", "left"), [(19, 7), (17, 9), (30, 0)])
def test_deducted_leave_pays_for_its_change(cast, last, left):
    leave = approved(cast.employee, march(8, 12))
    load(7)

    approved(cast.employee, march(15, last), replacing=leave)
    assert state(cast) == (left, 0)
    load(left)

    assert state(cast) == (left, 0)


def test_an_older_file_that_puts_leave_back_is_flagged(cast):
    approved(cast.employee, march(8, 12))
    load(7)

    load(12)

    assert state(cast)[1] == 1


def test_leave_entered_before_its_approval_is_flagged(cast):
    leave = request(cast.employee, march(8, 12))
    load(7)

    services.decide(leave, actor=cast.manager.user, approve=True)

    assert state(cast) == (2, 1)


def test_requests_follow_a_balance_into_another_unit(cast):
    approved(cast.employee, march(8, 9))

    load(96, "Hours", E1=1, E3=1, E4=1)

    assert state(cast) == (80, 1) and LeaveRequest.objects.get().length == "16 hours"
