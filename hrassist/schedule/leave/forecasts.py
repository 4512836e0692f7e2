"""One person's balance of one kind of leave, today and in the leave years to come."""

from collections.abc import Collection, Iterable
from dataclasses import dataclass, replace
from datetime import date, datetime
from fractions import Fraction
from itertools import takewhile

from django.utils import timezone
from django.utils.translation import gettext as _

from hrassist.employees.models import Employee
from hrassist.schedule.leave import balances, years
from hrassist.schedule.leave.models import LeaveKind, LeaveRequest
from hrassist.schedule.leave.years import Entry, Terms, Year
from hrassist.schedule.worktime.schedules import Schedule
from hrassist.text import numbers

Status = LeaveRequest.Status

CALENDAR_YEAR = Terms(starts=(1, 1))


@dataclass(frozen=True)
class Account:
    kind: LeaveKind
    # This person's, so a part-timer's entitlement is their share. None until HR has set the leave year.
    terms: Terms | None
    today: date
    # Before any of `requests`.
    balance: Fraction
    requests: list[LeaveRequest]
    # The balance on record was imported in an earlier leave year.
    is_outdated: bool = False

    def booked(self, *, with_pending: bool, without: Collection[LeaveRequest] = ()) -> list[Entry]:
        """The leave that `balance` has yet to take off, by day. Leave to give back is negative, and dated today."""
        wanted = [Status.APPROVED, Status.PENDING] if with_pending else [Status.APPROVED]
        live = {item.pk: item for item in self.requests if item.status in wanted and item not in without}
        for change in [item for item in live.values() if item.replaces_id in live]:
            # Only one of the two will be taken, so the longer counts.
            old = live[change.replaces_id or 0]
            del live[old.pk if change.amount > old.amount else change.pk]
        entries = []
        for request in self.requests:
            paid = Fraction(request.deducted)
            for day in request.days.all() if request.pk in live else ():
                covered = min(paid, Fraction(day.amount))
                entries.append((day.date, Fraction(day.amount) - covered))
                paid -= covered
            entries.append((self.today, -paid))
        if self.kind.balance_id is None and self.terms:
            entries = [entry for entry in entries if entry[0] >= self.terms.year_of(self.today)[0]]
        return [entry for entry in entries if entry[1]]

    def years(self, booked: Iterable[Entry], until: date) -> list[Year]:
        """The leave years up to the one that holds `until`, as far as they can be known."""
        if self.terms is None:
            # Nothing says when the balance is renewed, so all booked leave is taken off it.
            booked = [(self.today, amount) for _day, amount in booked]
        found = years.run(self.terms or CALENDAR_YEAR, self.today, self.balance, booked)
        return [] if self.is_outdated else list(takewhile(lambda year: year.first <= max(until, self.today), found))

    def unknown(self, day: date) -> str:
        """Why the balance on this day cannot be worked out. Empty if it can."""
        if self.is_outdated:
            return _("The balance on record is from the last leave year, and HR has yet to import the new one.")
        if day <= (self.terms or CALENDAR_YEAR).year_of(self.today)[1]:
            return ""
        names = {"kind": self.kind.label, "day": numbers.day(day)}
        if self.terms is None:
            return _("HR has not set the leave year for %(kind)s, so the balance on %(day)s is not known.") % names
        if self.terms.entitlement is None:
            return _("HR has not set the entitlement to %(kind)s, so the balance on %(day)s is not known.") % names
        return ""


def account_of(employee: Employee, kind: LeaveKind, schedule: Schedule) -> Account | None:
    """None when there is nothing to count against: no balance on record, and no entitlement in place of one."""
    today, terms = timezone.localdate(), kind.terms
    if terms and terms.entitlement is not None:
        share = {"days": schedule.share_of_days, "hours": schedule.share_of_hours}.get(kind.unit, 1)
        terms = replace(terms, entitlement=terms.entitlement * share)
    if kind.balance:
        balance = balances.of(employee, kind.balance)
        if balance.imported is None:
            return None
        older = employee.older_fields.get(kind.balance.key)
        imported_on = timezone.localdate(datetime.fromisoformat(older) if older else employee.imported_at)
        is_outdated = terms is not None and imported_on < terms.year_of(today)[0]
        return Account(kind, terms, today, Fraction(balance.imported), balance.requests, is_outdated)
    if terms is None or terms.entitlement is None:
        return None
    first = terms.year_of(today)[0]
    granted = sum((amount for day, amount in terms.grants(first) if day <= today), Fraction(0))
    requests = kind.requests.filter(employee=employee, last_day__gte=first).prefetch_related("days")
    return Account(kind, replace(terms, carry_over_cap=Fraction(0)), today, granted, list(requests))
