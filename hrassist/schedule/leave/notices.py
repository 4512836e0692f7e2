"""Emails about a request. They name the dates, and leave the kind of leave and any comment behind the sign-in."""

from django.urls import reverse
from django.utils.translation import gettext as _

from hrassist.accounts.models import Role, User
from hrassist.employees.access import Viewer
from hrassist.schedule.leave.models import LeaveRequest
from hrassist.system.mail import outbox


def ask(request: LeaveRequest) -> None:
    subject = _("%(name)s asks to change their leave") if request.replaces_id else _("%(name)s asks for leave")
    _send(request, "asked", approver_addresses(request), subject, _("Approve or decline it:"))


def reported(request: LeaveRequest) -> None:
    _send(
        request,
        "reported",
        approver_addresses(request),
        _("%(name)s is away"),
        _("There is nothing to approve. See it:"),
    )


def chase(request: LeaveRequest) -> None:
    subject = _("Reminder: %(name)s is waiting for an answer about leave")
    _send(request, "chased", approver_addresses(request), subject, _("Approve or decline it:"))


def decided(request: LeaveRequest) -> None:
    is_approved = request.status == LeaveRequest.Status.APPROVED
    subject = _("Your leave was approved") if is_approved else _("Your leave request was declined")
    _send(request, "decided", [request.employee.email], subject, _("See the request:"))


def cancelled(request: LeaveRequest) -> None:
    to = [*approver_addresses(request), *([request.employee.email] if request.is_news else [])]
    _send(request, "cancelled", to, _("The leave of %(name)s was cancelled"), _("See the request:"))


def approver_addresses(request: LeaveRequest) -> list[str]:
    if request.approver and request.approver.state != request.approver.State.LEFT:
        return [request.approver.email]
    hr = User.objects.filter(role_grants__role=Role.HR, is_active=True).exclude(employee=request.employee)
    viewers = map(Viewer.of, hr.select_related("employee").prefetch_related("role_grants"))
    covering = [viewer for viewer in viewers if viewer.is_hr_for(request.employee)]
    return [(viewer.employee.email if viewer.employee else "") or viewer.user.email for viewer in covering]


def _send(request: LeaveRequest, occasion: str, to: list[str], subject: str, invitation: str) -> None:
    subject %= {"name": " ".join(request.employee.name.split())}
    link = outbox.absolute(reverse("leave-request", args=[request.pk]))
    body = f"{subject}: {request} ({request.length}).\n\n{invitation} {link}\n"
    addresses = list(dict.fromkeys(filter(None, to)))
    key = f"leave:{request.pk}:{occasion}:{request.approver_id}:{request.asked_at.timestamp()}"
    outbox.queue(key, addresses, subject, body, about=request.employee.user)
