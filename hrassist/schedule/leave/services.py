"""Ask for leave, change it, cancel it and decide on it."""

from collections.abc import Iterable, Mapping
from datetime import date, timedelta
from decimal import Decimal
from fractions import Fraction
from typing import Any
from uuid import UUID

from django.conf import settings
from django.core.exceptions import PermissionDenied
from django.db import transaction
from django.db.models import Q
from django.utils import timezone
from django.utils.module_loading import import_string
from django.utils.translation import gettext as _

from hrassist.accounts.models import User
from hrassist.employees.access import Viewer
from hrassist.employees.models import Employee
from hrassist.errors import Refusal
from hrassist.schedule.leave import approvers, counting, forecasts, notices
from hrassist.schedule.leave.counting import Count, Refused
from hrassist.schedule.leave.models import MAX_COMMENT, LeaveDay, LeaveKind, LeaveRequest
from hrassist.schedule.worktime.schedules import Schedule, schedules_for, zone_of
from hrassist.system.audit import services as audit
from hrassist.text import numbers

Status = LeaveRequest.Status

BACKDATING_DAYS = 14
SICKNESS_BACKDATING_DAYS = 366
HORIZON_DAYS = 730
REQUESTS_PER_DAY = 40
# Days are stored rounded, so thirds of a week can add up to a little more than the week.
ROUNDING = Decimal("0.002")


def check(
    employee: Employee,
    kind: LeaveKind,
    days: Iterable[date],
    halves: Mapping[date, str],
    hours: Decimal | None = None,
    replacing: LeaveRequest | None = None,
) -> Count:
    """Count the leave, or refuse it with the reason. Writes nothing."""
    if not kind.is_offered:
        raise Refused("kind", _("HR no longer offers %s here.") % kind.label)
    if not (days := sorted(days)):
        raise Refused("start", _("Say which days you want off."))
    schedule = schedules_for([employee])[employee.pk]
    today = timezone.localdate(timezone=schedule.zone)
    if (days[-1] - today).days > HORIZON_DAYS:
        raise Refused("end", _("Leave can be requested at most %d days ahead.") % HORIZON_DAYS)
    counted = counting.count_on(schedule, kind.unit, days, halves, hours)
    if not counted.days:
        reasons = "; ".join(f"{numbers.day(day)}: {reason}" for day, reason in counted.skipped[:4])
        raise Refused("start", _("There is no working day to take off (%s).") % reasons)
    replaced = replaced_with(employee, replacing)
    _check_dates(employee, kind, counted, replaced, today)
    _check_overlap(employee, kind, counted, replaced)
    if not kind.is_sickness:
        _check_balance(employee, kind, schedule, counted, replaced)
    return counted


@transaction.atomic
def submit(
    employee: Employee,
    kind: LeaveKind,
    days: Iterable[date],
    halves: Mapping[date, str],
    hours: Decimal | None = None,
    *,
    actor: User,
    key: str,
    run_id: UUID | None = None,
    replacing: LeaveRequest | None = None,
) -> LeaveRequest:
    """The same key returns the first request. Approved leave that is being changed stands until the change is.

    Sickness needs nobody's approval.
    """
    employee = lock(employee.pk)
    if employee.user_id != actor.pk or employee.state == Employee.State.LEFT:
        raise Refusal(_("You can ask for leave only for yourself."))
    own, now = LeaveRequest.objects.filter(employee=employee), timezone.now()
    if earlier := own.filter(key=key).first():
        return earlier
    if own.filter(created_at__gt=now - timedelta(days=1)).count() >= REQUESTS_PER_DAY:
        raise Refusal(_("You can make %d leave requests a day; try again tomorrow.") % REQUESTS_PER_DAY)
    counted = check(employee, kind, days, halves, hours, replacing)
    replaced = replaced_with(employee, replacing)
    own.filter(pk__in=[item.pk for item in replaced], status=Status.PENDING).update(
        status=Status.REPLACED, needs_check=False
    )
    request = own.create(
        employee=employee,
        kind=kind,
        leave_type=kind.balance,
        first_day=counted.days[0].date,
        last_day=counted.days[-1].date,
        amount=counted.amount,
        unit=counted.unit,
        key=key,
        replaces=next((item for item in replaced if item.status == Status.APPROVED), None),
        approver=approvers.first_for(employee),
        created_at=now,
        asked_at=now,
    )
    LeaveDay.objects.bulk_create(LeaveDay(request=request, **day._asdict()) for day in counted.days)
    if replacing:
        record("leave.changed", request, actor, run_id, old=str(replacing))
    else:
        record("leave.reported" if kind.is_sickness else "leave.requested", request, actor, run_id)
    if kind.is_sickness:
        request.status, request.is_reported, request.decided_at = Status.APPROVED, True, now
        _take_over(request)
        request.save()
        _pass_on(request)
        notices.reported(request)
    else:
        notices.ask(request)
    return request


@transaction.atomic
def cancel(request: LeaveRequest, *, actor: User, run_id: UUID | None = None) -> None:
    """For the employee or HR. Cancelling approved leave also drops a change to it; cancelling twice does nothing."""
    is_own = lock(request.employee_id).user_id == actor.pk
    if not (is_own or Viewer.of(actor).is_hr_for(request.employee)):
        raise Refusal(_("Only the employee or HR can cancel this leave."))
    request.refresh_from_db()
    if request.status == Status.CANCELLED:
        return
    _require(request, Status.PENDING, Status.APPROVED)
    if is_own and has_begun(request):
        raise Refusal(_("This leave has already begun, so HR has to cancel it."))
    for item in (request, *request.changes.filter(status=Status.PENDING)):
        was, item.status, item.is_news = item.status, Status.CANCELLED, not is_own
        item.cancelled_by, item.cancelled_at = actor, timezone.now()
        item.needs_check &= was == Status.APPROVED
        item.save()
        record("leave.cancelled", item, actor, run_id, was=was)
        if was == Status.APPROVED:
            _pass_on(item)
    notices.cancelled(request)


@transaction.atomic
def decide(request: LeaveRequest, *, actor: User, approve: bool, comment: str = "") -> None:
    employee = lock(request.employee_id)
    request.refresh_from_db()
    if not approvers.may_decide(actor, request):
        raise PermissionDenied
    _require(request, Status.PENDING)
    if employee.state == Employee.State.LEFT:
        raise Refusal(_("%s no longer works here.") % employee.name)
    request.comment = comment.replace("\0", "").replace("\r\n", "\n").strip()
    if len(request.comment) > MAX_COMMENT:
        raise Refusal(_("A comment can have at most %d characters.") % MAX_COMMENT)
    request.status = Status.APPROVED if approve else Status.DECLINED
    request.decided_by, request.decided_at, request.is_news = actor, timezone.now(), True
    request.needs_check &= approve
    if approve:
        _take_over(request)
    request.save()
    record("leave.approved" if approve else "leave.declined", request, actor)
    if approve:
        _pass_on(request)
    notices.decided(request)


def _pass_on(request: LeaveRequest) -> None:
    """To the system of record."""
    import_string(settings.LEAVE_BOOKED_OR_CANCELLED)(request)


def _take_over(request: LeaveRequest) -> None:
    """An approved change ends the leave that it replaces. The caller saves `request`."""
    if old := request.replaces:
        if old.leave_type_id == request.leave_type_id:
            # What the system of record took off for the old dates pays for the new ones.
            request.deducted = min(old.deducted, request.amount)
            request.needs_check |= old.needs_check
            old.deducted, old.needs_check = old.deducted - request.deducted, False
        old.status = Status.REPLACED
        old.save()


def mark_seen(requests: Iterable[LeaveRequest]) -> None:
    LeaveRequest.objects.filter(pk__in=[request.pk for request in requests if request.is_news]).update(is_news=False)


def upcoming(employee: Employee) -> list[LeaveRequest]:
    """Pending leave, and approved leave that is not over. Recent sickness is here too, since it may go on."""
    today = timezone.localdate(timezone=zone_of(employee))
    recent = Q(is_reported=True, last_day__gte=today - timedelta(days=BACKDATING_DAYS))
    own = employee.leave_requests.filter(
        Q(status=Status.PENDING) | Q(status=Status.APPROVED) & (Q(last_day__gte=today) | recent)
    )
    return list(own.select_related("kind", "approver").prefetch_related("days"))


def changeable(employee: Employee) -> list[LeaveRequest]:
    """Upcoming leave that can be changed. A change that awaits approval stands in for the leave that it replaces."""
    requests = upcoming(employee)
    replaced = {request.replaces_id for request in requests}
    return [request for request in requests if request.pk not in replaced]


def has_begun(request: LeaveRequest) -> bool:
    zone = schedules_for([request.employee])[request.employee_id].zone
    return request.status == Status.APPROVED and request.first_day < timezone.localdate(timezone=zone)


def lock(employee_pk: int) -> Employee:
    """Puts all changes to one person's leave in order. SQLite does that by locking the database."""
    return Employee.objects.select_for_update(no_key=True).get(pk=employee_pk)


def record(event: str, request: LeaveRequest, actor: User | None, run_id: UUID | None = None, **details: Any) -> None:
    details |= {"employee": str(request.employee), "leave": request.kind.label, "length": request.length}
    audit.record(event, actor=actor, subject=request, run_id=run_id, **details)


def _require(request: LeaveRequest, *statuses: str) -> None:
    if request.status not in statuses:
        raise Refusal(_("This request has already been %s.") % request.status_label.lower())


def replaced_with(employee: Employee, replacing: LeaveRequest | None) -> list[LeaveRequest]:
    """A request as it is now, with the approved leave that it changes or the change that waits for it."""
    if replacing is None:
        return []
    related = Q(pk=replacing.pk) | Q(pk=replacing.replaces_id) | Q(replaces=replacing)
    found = list(LeaveRequest.objects.live().filter(related, employee=employee))
    if replacing not in found:
        raise Refused("request", _("That leave is no longer pending or approved, so it cannot be changed."))
    return found


def _check_dates(
    employee: Employee, kind: LeaveKind, counted: Count, replaced: list[LeaveRequest], today: date
) -> None:
    if employee.hire_date and counted.days[0].date < employee.hire_date:
        raise Refused("start", _("That is before your first day, %s.") % numbers.day(employee.hire_date))
    approved = [item for item in replaced if item.status == Status.APPROVED]
    taken = set(LeaveDay.objects.filter(request__in=approved, date__lt=today).values_list("date", "part", "amount"))
    past = {tuple(day) for day in counted.days if day.date < today}
    if taken and (taken - past or approved[0].kind_id != kind.pk):
        raise Refused("start", _("Some of this leave has already been taken, and only HR can take those days back."))
    if first := min((day.date for day in counted.days if day.date < today and day not in taken), default=None):
        if not (kind.is_sickness or kind.is_unplanned):
            raise Refused("start", _("%s is in the past; ask HR to record leave already taken.") % numbers.day(first))
        limit = SICKNESS_BACKDATING_DAYS if kind.is_sickness else BACKDATING_DAYS
        if (today - first).days > limit:
            raise Refused(
                "start",
                _("%(day)s is more than %(limit)d days in the past; ask HR to record it.")
                % {"day": numbers.day(first), "limit": limit},
            )
    leaving = employee.leaving_date
    if leaving and today <= leaving < counted.days[-1].date:
        raise Refused("end", _("That is after your leaving date, %s.") % numbers.day(leaving))


def overlapping(employee: Employee, counted: Count, replaced: list[LeaveRequest]) -> list[LeaveRequest]:
    """The employee's other leave on the same days. A morning and an afternoon can share a day."""
    others = LeaveRequest.objects.live().filter(employee=employee).exclude(pk__in=[item.pk for item in replaced])
    wanted = {day.date: day.part for day in counted.days}
    booked = LeaveDay.objects.filter(request__in=others, date__in=list(wanted)).select_related("request__kind")
    halves = {LeaveDay.Part.AM, LeaveDay.Part.PM}
    return list(dict.fromkeys(day.request for day in booked if {day.part, wanted[day.date]} != halves))


def _check_overlap(employee: Employee, kind: LeaveKind, counted: Count, replaced: list[LeaveRequest]) -> None:
    for other in overlapping(employee, counted, replaced):
        # People fall ill on holiday too.
        if other.kind.is_sickness or not kind.is_sickness:
            raise Refused(
                "start",
                _("That overlaps your %(status)s leave of %(dates)s.")
                % {"status": other.status_label.lower(), "dates": other},
            )


def _check_balance(
    employee: Employee, kind: LeaveKind, schedule: Schedule, counted: Count, replaced: list[LeaveRequest]
) -> None:
    """No leave year may end overdrawn by this leave. One whose balance cannot be known is left to the approver."""
    if (account := forecasts.account_of(employee, kind, schedule)) is None:
        if kind.balance:
            raise Refused(
                "kind", _("Your record holds no %s balance, so I cannot check it; please ask HR.") % kind.label
            )
        return
    wanted = [(day.date, Fraction(day.amount)) for day in counted.days if not account.unknown(day.date)]
    others = account.booked(with_pending=True, without=replaced)
    # Moving or shortening approved leave costs nothing more, even when the balance is overdrawn.
    standing = account.booked(with_pending=True, without=[item for item in replaced if item.status == Status.PENDING])
    until = max((day for day, _amount in [*wanted, *standing]), default=account.today)
    runs = (account.years(booked, until) for booked in (others, standing, others + wanted))
    for free, before, after in zip(*runs, strict=True):
        if counting.stored(after.closing) < min(counting.stored(before.closing), Decimal(0)) - ROUNDING:
            said = {
                "amount": numbers.quantity(free.closing - after.closing, counted.unit),
                "available": numbers.quantity(free.closing, counted.unit),
                "leave": kind.label,
                "last": numbers.day(after.last),
            }
            text = _("That takes %(amount)s, and you have %(available)s of %(leave)s available.")
            if account.terms:
                text = _("That takes %(amount)s, and you have %(available)s of %(leave)s for the year to %(last)s.")
            raise Refused("end", text % said)
