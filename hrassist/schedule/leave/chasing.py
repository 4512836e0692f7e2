"""An unanswered request is chased, then passes to the next manager up, and finally to HR."""

from datetime import datetime, timedelta

from django.conf import settings
from django.db import transaction
from django.utils import timezone

from hrassist.schedule.leave import approvers, notices, services
from hrassist.schedule.leave.models import LeaveRequest


def chase_unanswered(now: datetime | None = None) -> None:
    """Safe to run twice at once."""
    now = now or timezone.now()
    waiting = list(LeaveRequest.objects.unanswered())
    managers = approvers.reporting_lines() if waiting else {}
    for request in waiting:
        line = approvers.line_above(request.employee_id, managers)
        if _next_approver(request, line, now) != request.approver_id or _needs_chasing(request, now):
            _advance(request, line, now)


@transaction.atomic
def _advance(request: LeaveRequest, line: list[int], now: datetime) -> None:
    services.lock(request.employee_id)
    request.refresh_from_db()
    if request.status != LeaveRequest.Status.PENDING:
        return
    if (approver := _next_approver(request, line, now)) != request.approver_id:
        request.approver_id, request.asked_at, request.chased_at = approver, now, None
        request.save(update_fields=["approver", "asked_at", "chased_at"])
        services.record("leave.passed_on", request, None, approver=str(request.approver or "HR"))
        notices.ask(request)
    elif _needs_chasing(request, now):
        request.chased_at = now
        request.save(update_fields=["chased_at"])
        services.record("leave.chased", request, None, approver=str(request.approver or "HR"))
        notices.chase(request)


def _needs_chasing(request: LeaveRequest, now: datetime) -> bool:
    return request.chased_at is None and now - request.asked_at >= timedelta(days=settings.LEAVE_CHASE_DAYS)


def _next_approver(request: LeaveRequest, line: list[int], now: datetime) -> int | None:
    if request.approver_id is None:
        return None
    if request.approver_id not in line:
        # The approver has left, or the employee has moved.
        return next(iter(line), None)
    if request.chased_at and now - request.chased_at >= timedelta(days=settings.LEAVE_PASS_ON_DAYS):
        return next(iter(line[line.index(request.approver_id) + 1 :]), None)
    return request.approver_id
