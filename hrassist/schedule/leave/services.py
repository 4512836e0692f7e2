"""Ask for leave, change it, cancel it and decide on it."""

import re
from collections.abc import Iterable, Mapping
from datetime import date, timedelta
from decimal import Decimal
from typing import Any
from uuid import UUID

from django.core.exceptions import PermissionDenied
from django.db import transaction
from django.db.models import Q
from django.utils import timezone
from django.utils.translation import gettext as _

from hrassist.accounts.models import User
from hrassist.employees.access import Viewer
from hrassist.employees.models import Column, Employee
from hrassist.errors import Refusal
from hrassist.schedule.leave import approvers, balances, counting, notices
from hrassist.schedule.leave.counting import Count
from hrassist.schedule.leave.models import MAX_COMMENT, LeaveDay, LeaveRequest
from hrassist.schedule.worktime.schedules import schedules_for
from hrassist.system.audit import services as audit
from hrassist.text import numbers

Status = LeaveRequest.Status

BACKDATING_DAYS = 14
HORIZON_DAYS = 730
REQUESTS_PER_DAY = 40
# Leave that nobody can plan, so it may be reported afterwards.
UNPLANNED = re.compile(r"\b(?:sick|ill(?:ness)?\b|medical|bereave|compassion|emergenc|krank|maladie|enferm|ziek)", re.I)


def check(
    employee: Employee,
    leave_type: Column,
    days: Iterable[date],
    halves: Mapping[date, str],
    hours: Decimal | None = None,
    replacing: LeaveRequest | None = None,
) -> Count:
    """Count the leave, or refuse it with the reason. Writes nothing."""
    if not (days := sorted(days)):
        raise Refusal(_("Say which days you want off."))
    schedule = schedules_for([employee])[employee.pk]
    today = timezone.localdate(timezone=schedule.zone)
    if (days[-1] - today).days > HORIZON_DAYS:
        raise Refusal(_("Leave can be requested at most %d days ahead.") % HORIZON_DAYS)
    counted = counting.count_on(schedule, counting.unit_of(leave_type), days, halves, hours)
    if not counted.days:
        reasons = "; ".join(f"{numbers.day(day)}: {reason}" for day, reason in counted.skipped[:4])
        raise Refusal(_("There is no working day to take off (%s).") % reasons)
    replaced = _replaced_with(employee, replacing)
    _check_dates(employee, leave_type, counted, replaced, today)
    _check_overlap(employee, counted, replaced)
    _check_balance(employee, leave_type, counted, replaced)
    return counted


@transaction.atomic
def submit(
    employee: Employee,
    leave_type: Column,
    days: Iterable[date],
    halves: Mapping[date, str],
    hours: Decimal | None = None,
    *,
    actor: User,
    key: str,
    run_id: UUID | None = None,
    replacing: LeaveRequest | None = None,
) -> LeaveRequest:
    """The same key returns the first request. Approved leave that is being changed stands until the change is."""
    employee = lock(employee.pk)
    if employee.user_id != actor.pk or employee.state == Employee.State.LEFT:
        raise Refusal(_("You can ask for leave only for yourself."))
    own, now = LeaveRequest.objects.filter(employee=employee), timezone.now()
    if earlier := own.filter(key=key).first():
        return earlier
    if own.filter(created_at__gt=now - timedelta(days=1)).count() >= REQUESTS_PER_DAY:
        raise Refusal(_("You can make %d leave requests a day; try again tomorrow.") % REQUESTS_PER_DAY)
    counted = check(employee, leave_type, days, halves, hours, replacing)
    replaced = _replaced_with(employee, replacing)
    own.filter(pk__in=[item.pk for item in replaced], status=Status.PENDING).update(
        status=Status.REPLACED, needs_check=False
    )
    request = own.create(
        employee=employee,
        leave_type=leave_type,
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
        record("leave.requested", request, actor, run_id)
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
        item.needs_check &= was == Status.APPROVED
        item.save()
        record("leave.cancelled", item, actor, run_id, was=was)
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
    if approve and (old := request.replaces):
        if old.leave_type_id == request.leave_type_id:
            # What the system of record took off for the old dates pays for the new ones.
            request.deducted = min(old.deducted, request.amount)
            request.needs_check |= old.needs_check
            old.deducted, old.needs_check = old.deducted - request.deducted, False
        old.status = Status.REPLACED
        old.save()
    request.save()
    record("leave.approved" if approve else "leave.declined", request, actor)
    notices.decided(request)


def mark_seen(requests: Iterable[LeaveRequest]) -> None:
    LeaveRequest.objects.filter(pk__in=[request.pk for request in requests if request.is_news]).update(is_news=False)


def has_begun(request: LeaveRequest) -> bool:
    zone = schedules_for([request.employee])[request.employee_id].zone
    return request.status == Status.APPROVED and request.first_day < timezone.localdate(timezone=zone)


def lock(employee_pk: int) -> Employee:
    """Puts all changes to one person's leave in order. SQLite does that by locking the database."""
    return Employee.objects.select_for_update(no_key=True).get(pk=employee_pk)


def record(event: str, request: LeaveRequest, actor: User | None, run_id: UUID | None = None, **details: Any) -> None:
    details |= {"employee": str(request.employee), "leave": request.leave_type.label, "length": request.length}
    audit.record(event, actor=actor, subject=request, run_id=run_id, **details)


def _require(request: LeaveRequest, *statuses: str) -> None:
    if request.status not in statuses:
        raise Refusal(_("This request has already been %s.") % request.get_status_display().lower())


def _replaced_with(employee: Employee, replacing: LeaveRequest | None) -> list[LeaveRequest]:
    """A request as it is now, with the approved leave that it changes or the change that waits for it."""
    if replacing is None:
        return []
    related = Q(pk=replacing.pk) | Q(pk=replacing.replaces_id) | Q(replaces=replacing)
    found = list(LeaveRequest.objects.live().filter(related, employee=employee))
    if replacing not in found:
        raise Refusal(_("That leave is no longer pending or approved, so it cannot be changed."))
    return found


def _check_dates(
    employee: Employee, leave_type: Column, counted: Count, replaced: list[LeaveRequest], today: date
) -> None:
    approved = [item for item in replaced if item.status == Status.APPROVED]
    taken = set(LeaveDay.objects.filter(request__in=approved, date__lt=today).values_list("date", "part", "amount"))
    past = {tuple(day) for day in counted.days if day.date < today}
    if taken and (taken - past or approved[0].leave_type_id != leave_type.pk):
        raise Refusal(_("Some of this leave has already been taken, and only HR can take those days back."))
    if first := min((day.date for day in counted.days if day.date < today and day not in taken), default=None):
        if not UNPLANNED.search(leave_type.label):
            raise Refusal(_("%s is in the past; ask HR to record leave already taken.") % numbers.day(first))
        if (today - first).days > BACKDATING_DAYS:
            raise Refusal(
                _("%(day)s is more than %(limit)d days in the past; ask HR to record it.")
                % {"day": numbers.day(first), "limit": BACKDATING_DAYS}
            )
    leaving = employee.leaving_date
    if leaving and today <= leaving < counted.days[-1].date:
        raise Refusal(_("That is after your leaving date, %s.") % numbers.day(leaving))


def _check_overlap(employee: Employee, counted: Count, replaced: list[LeaveRequest]) -> None:
    others = LeaveRequest.objects.live().filter(employee=employee).exclude(pk__in=[item.pk for item in replaced])
    wanted = {day.date: day.part for day in counted.days}
    for booked in LeaveDay.objects.filter(request__in=others, date__in=list(wanted)).select_related("request"):
        if {booked.part, wanted[booked.date]} != {LeaveDay.Part.AM, LeaveDay.Part.PM}:
            raise Refusal(
                _("That overlaps your %(status)s leave of %(dates)s.")
                % {"status": booked.request.get_status_display().lower(), "dates": booked.request}
            )


def _check_balance(employee: Employee, leave_type: Column, counted: Count, replaced: list[LeaveRequest]) -> None:
    balance = balances.of(employee, leave_type)
    if balance.imported is None:
        raise Refusal(_("Your record holds no %s balance, so I cannot check it; please ask HR.") % leave_type.label)
    same = [item for item in replaced if item.leave_type_id == leave_type.pk]
    kept = balances.Balance(balance.imported, [item for item in balance.requests if item not in same])
    available = balance.imported - kept.approved - kept.pending + sum(item.deducted for item in same)
    # Moving or shortening approved leave costs nothing more, even when the balance is overdrawn.
    if counted.amount > max([available, *(item.due for item in same)]):
        raise Refusal(
            _("That takes %(amount)s, and you have %(available)s of %(leave)s available.")
            % {
                "amount": numbers.quantity(counted.amount, counted.unit),
                "available": numbers.quantity(available, counted.unit),
                "leave": leave_type.label,
            }
        )
