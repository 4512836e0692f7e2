"""Counted leave and forecasts against a simulation that walks through the calendar one day at a time."""

import random
from datetime import date, time, timedelta
from fractions import Fraction

import pytest

from hrassist.schedule.leave import counting, forecasts, services
from hrassist.schedule.leave.counting import Refused
from hrassist.schedule.leave.models import LeaveKind, LeaveRequest
from hrassist.schedule.leave.periods import Period
from hrassist.schedule.worktime import weeks
from hrassist.schedule.worktime.models import Location, Pattern
from hrassist.schedule.worktime.schedules import schedules_for
from tests.hrassist.schedule.leave.booking import balance, clock_fixture, kind  # noqa: F401
from tests.hrassist.schedule.leave.test_balance_answers import reply

TODAY = date(2027, 3, 3)
# The hours of each kind of working day, and the halves that are worked.
SHIFTS = {(9, 17): {"morning", "afternoon"}, (9, 13): {"morning"}, (13, 17): {"afternoon"}}
PARTS = ["whole", "whole", "morning", "afternoon"]


def walk(first, last):
    return [first + timedelta(n) for n in range((last - first).days + 1)]


def cost(day, part, week, holidays, unit):
    if day.weekday() not in week or day in holidays:
        return 0
    opens, closes = week[day.weekday()]
    worked = SHIFTS[opens, closes]
    share = Fraction(len(worked if part == "whole" else worked & {part}), len(worked))
    return share * (closes - opens if unit == "hours" else 1)


def simulate(terms, entitlement, held, charges):
    """By day: the balance that morning, and that evening after the day's leave."""
    carried, mornings, evenings = 0, {}, {}
    for day in walk(TODAY, TODAY + timedelta(1100)):
        months = (day.month - terms.year_start_month) % 12
        if day > TODAY and day.day == terms.year_start_day:
            if months == 0:
                held = carried = held if terms.carry_over_cap is None else min(held, terms.carry_over_cap)
            elif months == terms.carry_over_months:
                held -= max(carried, 0)
            held += entitlement / 12 if terms.accrual == "monthly" else entitlement * (months == 0)
        mornings[day] = held
        held, carried = held - charges.get(day, 0), carried - charges.get(day, 0)
        evenings[day] = held
    return mornings, evenings


@pytest.mark.parametrize("seed", range(30))
def test_counts_and_forecasts_match_a_day_by_day_simulation(cast, clock, seed):
    rng, person = random.Random(seed), cast.employee
    week = {day: rng.choice(list(SHIFTS)) for day in rng.sample(range(7), rng.randint(1, 6))}
    days = {day: weeks.Day(time(opens), time(closes)) for day, (opens, closes) in week.items()}
    Pattern.objects.create(employee=person, days=weeks.dump(days))
    holidays = set(rng.sample(walk(TODAY, TODAY + timedelta(730)), 60))
    location = Location.objects.create(key="leeds", name="Leeds")
    location.holiday_changes.bulk_create(
        location.holiday_changes.model(location=location, day=day, name="Feast") for day in holidays
    )
    unit, terms = rng.choice(["days", "hours"]), kind()
    terms.balance.unit = unit
    terms.balance.save()
    scale = 8 if unit == "hours" else 1
    terms.year_start_month, terms.year_start_day = rng.randint(1, 12), rng.choice([1, 1, 6, 28])
    terms.entitlement, terms.accrual = rng.randint(10, 30) * scale, rng.choice(LeaveKind.Accrual.values)
    terms.carry_over_cap, terms.carry_over_months = rng.choice([None, 0, 5 * scale]), rng.choice([None, 3])
    terms.save()
    held = rng.randint(-2, 25) * scale
    person.balances.filter(leave_type=terms.balance).update(amount=held)
    person.imported_at = clock.now
    person.save()
    share = (
        Fraction(sum(closes - opens for opens, closes in week.values()), 40) if scale > 1 else Fraction(len(week), 5)
    )

    charges, turn = {}, date(2027 + ((start := (terms.year_start_month, terms.year_start_day)) <= (3, 3)), *start)
    for first in [max(turn - timedelta(3), TODAY), *rng.sample(walk(TODAY, TODAY + timedelta(700)), 7)]:
        last = first + timedelta(rng.choice([0, 1, 4, 9, 16]))
        parts = {last: rng.choice(PARTS), first: rng.choice(PARTS)}
        period = Period(
            start=first, end=last, start_part=parts[first], end_part=parts[last] if last > first else "whole"
        )
        costs = {day: cost(day, parts.get(day, "whole"), week, holidays, unit) for day in walk(first, last)}
        counted = counting.count_on(schedules_for([person])[person.pk], unit, period.days(), period.halves())
        assert {day.date: day.amount for day in counted.days} == {day: n for day, n in costs.items() if n}
        try:
            leave = services.submit(person, kind(), period.days(), period.halves(), actor=person.user, key=str(first))
        except Refused:
            continue
        services.decide(leave, actor=cast.manager.user, approve=True)
        charges |= {day: charges.get(day, 0) + amount for day, amount in costs.items()}

    mornings, evenings = simulate(terms, terms.entitlement * share, Fraction(held), charges)
    account = forecasts.account_of(person, kind(), schedules_for([person])[person.pk])
    for day in [TODAY, turn - timedelta(1), turn, *rng.sample(walk(TODAY, TODAY + timedelta(730)), 25)]:
        year = account.years(account.booked(with_pending=False), day)[-1]
        assert year.on(day) == mornings[day] - sum(n for other, n in charges.items() if day <= other <= year.last)
        assert year.closing == evenings[year.last]
    today = account.years(account.booked(with_pending=False), TODAY)[0].on(TODAY)
    assert balance(person).remaining == today
    low = [{"field": "annual_leave", "op": "is", "values": [str(float(today))]}]
    assert "Tariq" in reply(cast.manager, where=low, people=["me"], relations=["all_reports"])
    assert all(leave.amount == sum(day.amount for day in leave.days.all()) for leave in LeaveRequest.objects.all())
