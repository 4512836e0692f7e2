"""What a balance of leave comes to at a person's pay. A year is 52 of their own working weeks."""

from collections.abc import Iterator, Sequence
from fractions import Fraction

from hrassist.employees.fields import Field
from hrassist.employees.models import Column, Employee, EmployeeQuerySet
from hrassist.employees.selection import expression
from hrassist.schedule.worktime.schedules import Schedule, schedules_for

BATCH = 900
WEEKS_PAID = {
    "week": Fraction(1),
    "fortnight": Fraction(2),
    "half_month": Fraction(52, 24),
    "month": Fraction(52, 12),
    "year": Fraction(52),
}


def of_each(people: EmployeeQuerySet, balance: Field) -> Iterator[tuple[Employee, Fraction | None]]:
    """None for someone whose balance, pay or pay period is not on record."""
    everyone = list(people.annotate(untaken=expression(balance)))
    for start in range(0, len(everyone), BATCH):
        batch: Sequence[Employee] = everyone[start : start + BATCH]
        schedules = schedules_for(batch)
        for person in batch:
            yield person, _value(person, vars(person)["untaken"], balance.unit, schedules[person.pk])


def _value(person: Employee, untaken: object, unit: str, schedule: Schedule) -> Fraction | None:
    days, hours = len(schedule.week), Fraction(sum((schedule.paid_hours or {}).values()))
    if untaken is None or person.pay is None or not (person.pay_period and days and hours):
        return None
    weeks_paid = {**WEEKS_PAID, "hour": 1 / hours, "day": Fraction(1, days)}[person.pay_period]
    in_a_week = hours if unit == Column.Unit.HOURS else 1 if unit == Column.Unit.WEEKS else days
    return Fraction(str(untaken)) / in_a_week * Fraction(person.pay) / weeks_paid
