"""Works out how much approved leave a newly imported balance has taken off; see `docs/reference/leave.md`."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from datetime import date, timedelta
from decimal import Decimal
from fractions import Fraction

from django.core.exceptions import PermissionDenied
from django.db import transaction
from django.db.models import F
from django.utils import timezone
from django.utils.translation import gettext as _

from hrassist.accounts.models import User
from hrassist.employees.access import Viewer
from hrassist.errors import Refusal
from hrassist.schedule.leave import balances, counting, kinds, services
from hrassist.schedule.leave.models import UNSETTLED, LeaveDay, LeaveRequest
from hrassist.schedule.worktime.schedules import schedules_for
from hrassist.system.audit import services as audit

# An employee id and a column key.
Account = tuple[str, str]
# The old and the new figure of each balance that changed.
Changes = Mapping[Account, tuple[Decimal | None, Decimal]]
# What each of some requests adds to its `deducted`.
Deductions = dict[LeaveRequest, Decimal]

# Files round to two places.
TOLERANCE = Decimal("0.011")
ACCRUAL_WITNESSES = 3
BATCH = 100


def after_import(changes: Changes, *, actor: User | None) -> list[str]:
    """Call in the import's transaction. Returns notices for HR."""
    kinds.follow_balances()
    converted = _follow_units()
    accounts: dict[Account, list[LeaveRequest]] = defaultdict(list)
    for request in balances.bearing_on_balances().select_related("employee", "leave_type"):
        accounts[request.employee.employee_id, request.balance_key].append(request)
    if not (affected := {account: requests for account, requests in accounts.items() if account in changes}):
        return []
    accruals = _accruals({account: change for account, change in changes.items() if account not in accounts})
    today, days = timezone.localdate(), defaultdict(list)
    for day in LeaveDay.objects.filter(request__in=LeaveRequest.objects.filter(UNSETTLED), date__lte=today):
        days[day.request_id].append(day)
    matched: list[LeaveRequest] = []
    doubtful: list[LeaveRequest] = []
    for account, requests in affected.items():
        (old, new), key = changes[account], account[1]
        drops = []
        if old is not None and key not in converted:
            drops = [old + accruals[key] - new, old - new] if key in accruals else [old - new]
        unsettled = [request for request in requests if request.outstanding]
        if (deductions := _explaining(drops, unsettled, days)) is not None:
            matched += [request for request, amount in deductions.items() if amount]
        else:
            deductions = _taken(unsettled, days, before=today)
            doubtful += [request for request in requests if request.outstanding or _looks_like(request, drops)]
        for request, amount in deductions.items():
            request.deducted += amount
    for request in doubtful:
        request.needs_check = True
    if touched := matched + doubtful:
        LeaveRequest.objects.bulk_update(touched, ["deducted", "needs_check"], batch_size=BATCH)
        deducted = {str(request.pk): request.deducted for request in touched}
        audit.record("leave.reconciled", actor=actor, matched=len(matched), doubtful=len(doubtful), deducted=deducted)
    notice = _("Leave requests that the new balances may or may not include: %d. Check them under Leave requests.")
    return [notice % len(doubtful)] if doubtful else []


@transaction.atomic
def correct(request: LeaveRequest, *, is_deducted: bool, actor: User) -> None:
    """HR says whether the imported balance has this leave taken off."""
    if not Viewer.of(actor).is_hr_for(request.employee):
        raise PermissionDenied
    if services.lock(request.employee_id).user_id == actor.pk:
        raise Refusal(_("Someone else in HR has to check your own leave."))
    request.refresh_from_db()
    if request.leave_type is None:
        raise Refusal(_("This kind of leave has no balance."))
    if request.decided_at is None or request.status == LeaveRequest.Status.DECLINED:
        raise Refusal(_("Only leave that was approved can be part of a balance."))
    old, request.deducted = request.deducted, request.amount if is_deducted else Decimal(0)
    request.needs_check = False
    request.save(update_fields=["deducted", "needs_check"])
    services.record("leave.marked_deducted" if is_deducted else "leave.marked_not_deducted", request, actor, old=old)


def _accruals(changes: Changes) -> dict[str, Decimal]:
    """By column, the rise that most of the changed balances share."""
    rises: dict[str, Counter[Decimal]] = defaultdict(Counter)
    for (_employee, key), (old, new) in changes.items():
        if old is not None:
            rises[key][new - old] += 1
    usual = {key: counts.most_common(1)[0] for key, counts in rises.items()}
    return {
        key: rise
        for key, (rise, people) in usual.items()
        if rise > 0 and people >= ACCRUAL_WITNESSES and 2 * people > rises[key].total()
    }


def _explaining(
    drops: Sequence[Decimal], requests: list[LeaveRequest], days: Mapping[int, list[LeaveDay]]
) -> Deductions | None:
    for drop in drops:
        for deductions in _possible_deductions(requests, days):
            if abs(sum(deductions.values()) - drop) < TOLERANCE:
                return deductions
    return None


def _looks_like(request: LeaveRequest, drops: Sequence[Decimal]) -> bool:
    """Whether one of these falls in a balance is the size of this request.

    Pending leave may have been entered early, and an older file may have put deducted leave back.
    """
    drop = request.amount if request.status == LeaveRequest.Status.PENDING else -request.deducted
    return any(abs(each - drop) < TOLERANCE for each in drops)


def _possible_deductions(requests: list[LeaveRequest], days: Mapping[int, list[LeaveDay]]) -> Iterator[Deductions]:
    """What a system of record may have deducted: nothing, all, the days up to some date, the oldest, or any one."""
    yield {}
    yield {request: request.outstanding for request in requests}
    for last in sorted({day.date for request in requests for day in days.get(request.pk, ())}):
        yield _taken(requests, days, before=last + timedelta(days=1))
    in_order = sorted(requests, key=lambda request: request.decided_at or request.created_at)
    for count in range(1, len(in_order)):
        yield {request: request.outstanding for request in in_order[:count]}
    for request in in_order:
        yield {request: request.outstanding}


def _taken(requests: list[LeaveRequest], days: Mapping[int, list[LeaveDay]], before: date) -> Deductions:
    deductions = {}
    for request in requests:
        if request.last_day < before:
            deductions[request] = request.outstanding
        elif request.due:
            taken = sum((day.amount for day in days.get(request.pk, ()) if day.date < before), Decimal(0))
            deductions[request] = max(taken - request.deducted, Decimal(0))
    return deductions


def _follow_units() -> set[str]:
    """Restate requests whose balance now comes in another unit. Returns the keys of those columns."""
    stale = (
        LeaveRequest.objects.exclude(leave_type=None)
        .exclude(unit=F("leave_type__unit"))
        .exclude(leave_type__unit="", unit="days")
    )
    requests = list(stale.select_related("employee", "leave_type").prefetch_related("days"))
    schedules = schedules_for([request.employee for request in requests]) if requests else {}
    for request in requests:
        schedule, unit, total = schedules[request.employee_id], counting.unit_of(request.leave_type), Fraction(0)
        for day in request.days.all():
            old, new = (counting.whole_day(schedule, day.date, each) for each in (request.unit, unit))
            amount = Fraction(day.amount) * new / old
            day.amount, total = counting.stored(amount), total + amount
        request.deducted = counting.stored(total * Fraction(request.deducted) / Fraction(request.amount))
        request.amount, request.unit = counting.stored(total), unit
    LeaveRequest.objects.bulk_update(requests, ["amount", "unit", "deducted"], batch_size=BATCH)
    LeaveDay.objects.bulk_update([day for item in requests for day in item.days.all()], ["amount"], batch_size=BATCH)
    return {request.balance_key for request in requests}
