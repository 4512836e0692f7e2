"""Approved leave as CSV, for the system of record."""

from datetime import date

from django.utils import timezone
from django.utils.translation import gettext as _

from hrassist.accounts.models import User
from hrassist.errors import Refusal
from hrassist.files.tables.writing import Value, csv_lines
from hrassist.schedule.leave.models import UNSETTLED, LeaveDay, LeaveRequest
from hrassist.system.audit import services as audit

HEADERS = [
    "request",
    "employee_id",
    "name",
    "leave_type",
    "status",
    "first_day",
    "last_day",
    "amount",
    "unit",
    "days",
    "still_to_deduct",
    "replaces",
    "approved_by",
    "approved_on",
]


def export_leave(
    *, actor: User | None, first: date | None = None, last: date | None = None, outstanding: bool = False
) -> str:
    """`outstanding` keeps what the imported balances lack, which includes cancelled leave to be given back."""
    if actor is not None and not actor.is_reviewer:
        raise Refusal(_("Only HR can export leave."))
    if first and last and first > last:
        raise Refusal(_("The first day is after the last."))
    requests = LeaveRequest.objects.filter(UNSETTLED) if outstanding else LeaveRequest.objects.filter(status="approved")
    if actor is not None and actor.hr_limit:
        requests = requests.filter(actor.hr_limit.covers("employee__"))
    requests = requests.filter(last_day__gte=first or date.min, first_day__lte=last or date.max)
    requests = requests.select_related("employee", "kind", "decided_by").prefetch_related("days")
    rows = [row_of(request) for request in requests.iterator(chunk_size=900)]
    audit.record("leave.exported", actor=actor, requests=len(rows), first=first, last=last, outstanding=outstanding)
    return "".join(csv_lines([HEADERS, *rows]))


def row_of(request: LeaveRequest) -> list[Value]:
    days = (f"{day.date}" if day.part == LeaveDay.Part.FULL else f"{day.date}/{day.part}" for day in request.days.all())
    return [
        str(request.pk),
        request.employee.employee_id,
        request.employee.name,
        request.kind.label,
        request.status,
        request.first_day,
        request.last_day,
        request.amount,
        request.unit,
        " ".join(days),
        request.outstanding,
        str(request.replaces_id or ""),
        str(request.decided_by or ""),
        timezone.localdate(request.decided_at) if request.decided_at else None,
    ]
