from concurrent.futures import ThreadPoolExecutor
from datetime import UTC, date, datetime, time
from decimal import Decimal
from threading import Barrier
from zoneinfo import ZoneInfo

import pytest
from django.db import connection

from hrassist.errors import Refusal
from hrassist.schedule.leave import absences, counting, services
from hrassist.schedule.leave.models import LeaveRequest
from hrassist.schedule.worktime.models import Pattern
from hrassist.schedule.worktime.schedules import Schedule
from hrassist.system.audit.admin.sentences import EVENTS, sentence
from hrassist.system.audit.models import AuditEntry
from tests.hrassist.schedule.leave.booking import approved, balance, clock_fixture, kind, march, now_is, request  # noqa: F401

pytestmark = pytest.mark.usefixtures("clock")

LONG, SHORT = (time(9), time(17)), (time(9), time(13))
PART_TIME = Schedule(ZoneInfo("UTC"), {0: LONG, 1: LONG, 2: SHORT}, {date(2027, 3, 9): "Founders' Day"})


@pytest.mark.parametrize(
    ("unit", "halves", "hours", "amount"),
    [
        ("days", {}, None, "2"),
        ("hours", {}, None, "12"),
        ("weeks", {}, None, "0.66667"),
        ("days", {date(2027, 3, 8): "pm"}, None, "1.5"),
        ("hours", {date(2027, 3, 10): "am"}, None, "10"),
        ("hours", {}, Decimal(2), "4"),
        ("days", {}, Decimal(2), "0.75"),
    ],
)
def test_only_working_time_counts_in_the_unit_of_the_balance(unit, halves, hours, amount):
    counted = counting.count_on(PART_TIME, unit, march(8, 11), halves, hours)

    assert counted.amount == Decimal(amount)
    assert counted.skipped == [(date(2027, 3, 9), "Founders' Day"), (date(2027, 3, 11), "not a working day")]


def test_thirds_of_a_week_add_up_to_whole_weeks():
    assert counting.count_on(PART_TIME, "weeks", march(15, 28), {}).amount == 2


def test_a_part_time_pattern_overrides_the_week(cast):
    Pattern.objects.create(employee=cast.employee, days={"0": ["09:00", "17:00", 0], "3": ["09:00", "17:00", 0]})

    assert request(cast.employee, march(8, 14)).amount == 2


@pytest.mark.parametrize(
    ("days", "options", "cause"),
    [
        ([], {}, "which days"),
        (march(2, 4), {}, "2 March 2027 is in the past"),
        ([date(2026, 2, 16)], {"leave": "sick_leave"}, "more than 366 days"),
        (march(6, 7), {}, "no working day"),
        (march(8, 24), {}, "takes 13 days, and you have 12 days"),
        (march(8), {"hours": Decimal(9)}, "You work 8 hours"),
        ([date(2027, 3, 8), date(2028, 6, 1)], {}, "at most 366 days"),
        ([date.max], {}, "at most 730 days"),
    ],
)
def test_a_request_that_cannot_stand_is_refused_with_the_cause(cast, days, options, cause):
    with pytest.raises(Refusal, match=cause):
        request(cast.employee, days, **options)

    assert not LeaveRequest.objects.exists()


def test_recent_sick_leave_can_be_reported_afterwards(cast):
    assert request(cast.employee, march(1, 2), leave="sick_leave").amount == 2


def test_a_missing_balance_is_not_zero(cast):
    cast.employee.balances.all().delete()

    assert balance(cast.employee).available is None
    with pytest.raises(Refusal, match="holds no annual leave balance"):
        request(cast.employee, march(8))


def test_pending_and_approved_leave_use_up_the_balance(cast):
    approved(cast.employee, march(8, 12))
    request(cast.employee, march(15, 19))

    held = balance(cast.employee)
    assert (held.imported, held.approved, held.pending, held.available) == (12, 5, 5, 2)
    with pytest.raises(Refusal, match="you have 2 days"):
        request(cast.employee, march(22, 24))


def test_leave_cannot_overlap_but_two_halves_share_a_day(cast):
    [day] = march(8)
    request(cast.employee, [day], {day: "am"})

    for halves in ({}, {day: "am"}):
        with pytest.raises(Refusal, match="overlaps your pending leave of 8 March 2027"):
            request(cast.employee, [day], halves)
    assert request(cast.employee, [day], {day: "pm"}).amount == Decimal("0.5")


def test_the_same_key_asks_once_and_nobody_asks_for_another(cast):
    assert request(cast.employee, march(8), key="k") == request(cast.employee, march(8), key="k")
    assert AuditEntry.objects.filter(event="leave.requested").count() == 1
    with pytest.raises(Refusal, match="only for yourself"):
        request(cast.employee, march(9), actor=cast.hr.user)


def test_requests_are_limited_for_a_day(cast, monkeypatch):
    monkeypatch.setattr(services, "REQUESTS_PER_DAY", 1)
    request(cast.employee, march(8))

    with pytest.raises(Refusal, match="try again tomorrow"):
        request(cast.employee, march(9))


@pytest.mark.django_db(transaction=True)
def test_simultaneous_requests_for_one_day_make_one(cast):
    start = Barrier(8)

    def attempt(_number):
        start.wait()
        try:
            return request(cast.employee, march(8))
        except Refusal:
            return None
        finally:
            connection.close()

    with ThreadPoolExecutor(8) as pool:
        made = list(filter(None, pool.map(attempt, range(8))))

    assert made == list(LeaveRequest.objects.all()) and len(made) == 1


@pytest.mark.parametrize(
    ("approve", "statuses", "left"), [(True, ["replaced", "approved"], 0), (False, ["approved", "declined"], 2)]
)
def test_approved_leave_stands_until_its_change_is_approved(cast, approve, statuses, left):
    old = approved(cast.employee, march(8, 19))
    new = request(cast.employee, march(9, 24), replacing=old)
    assert now_is(old, new) == ["approved", "pending"]
    assert (balance(cast.employee).approved, balance(cast.employee).pending) == (10, 2)

    services.decide(new, actor=cast.manager.user, approve=approve)

    assert now_is(old, new) == statuses and balance(cast.employee).available == left


def test_a_second_change_replaces_the_first_and_cancelling_drops_both(cast):
    old = approved(cast.employee, march(8))
    first = request(cast.employee, march(9), replacing=old)
    second = request(cast.employee, march(9, 10), replacing=first)
    assert second.replaces == old

    services.cancel(old, actor=cast.employee.user)
    services.cancel(old, actor=cast.employee.user)

    assert now_is(old, first, second) == ["cancelled", "replaced", "cancelled"]
    assert balance(cast.employee).available == 12
    with pytest.raises(Refusal, match="cannot be changed"):
        request(cast.employee, march(11), replacing=old)
    for entry in AuditEntry.objects.all():
        assert sentence(entry) == str(EVENTS[entry.event][1]) % entry.content.details


def test_days_already_taken_can_be_extended_but_only_hr_takes_them_back(cast, clock):
    leave = approved(cast.employee, march(8, 10))
    clock.now = datetime(2027, 3, 9, 10, tzinfo=UTC)

    with pytest.raises(Refusal, match="already begun"):
        services.cancel(leave, actor=cast.employee.user)
    with pytest.raises(Refusal, match="already been taken"):
        request(cast.employee, march(9, 10), replacing=leave)
    with pytest.raises(Refusal, match="Only the employee or HR"):
        services.cancel(leave, actor=cast.colleague.user)
    assert request(cast.employee, march(8, 11), replacing=leave).amount == 4
    services.cancel(leave, actor=cast.hr.user)
    assert now_is(leave) == ["cancelled"]


def test_only_approved_leave_is_an_absence_in_the_persons_own_zone(cast):
    cast.employee.time_zone = "Asia/Tokyo"
    cast.employee.save()
    approved(cast.employee, march(8, 9), {date(2027, 3, 9): "am"})
    request(cast.employee, march(10))

    def at(day, hour):
        return datetime(2027, 3, day, hour, tzinfo=UTC)

    assert absences.away_spans([cast.employee, cast.manager], at(1, 0), at(20, 0)) == {
        cast.employee.pk: [(at(7, 15), at(8, 15)), (at(8, 15), at(9, 4))],
        cast.manager.pk: [],
    }
