"""News of a request. They name the dates, and leave the kind of leave and any comment behind the sign-in."""

from django.urls import reverse
from django.utils.translation import gettext as _

from hrassist.accounts.models import Role, User
from hrassist.employees.access import Viewer
from hrassist.employees.models import Employee
from hrassist.schedule.leave.models import LeaveRequest
from hrassist.system.mail import outbox
from hrassist.system.notices import in_chat


def ask(request: LeaveRequest) -> None:
    subject = _("%(name)s asks to change their leave") if request.replaces_id else _("%(name)s asks for leave")
    _send(request, "asked", _approvers(request), subject, _("Approve or decline it:"))


def reported(request: LeaveRequest) -> None:
    _send(
        request,
        "reported",
        _approvers(request),
        _("%(name)s is away"),
        _("There is nothing to approve. See it:"),
    )


def chase(request: LeaveRequest) -> None:
    subject = _("Reminder: %(name)s is waiting for an answer about leave")
    _send(request, "chased", _approvers(request), subject, _("Approve or decline it:"))


def decided(request: LeaveRequest) -> None:
    is_approved = request.status == LeaveRequest.Status.APPROVED
    subject = _("Your leave was approved") if is_approved else _("Your leave request was declined")
    _send(request, "decided", [request.employee], subject, _("See the request:"))


def cancelled(request: LeaveRequest) -> None:
    to = [*_approvers(request), *([request.employee] if request.is_news else [])]
    _send(request, "cancelled", to, _("The leave of %(name)s was cancelled"), _("See the request:"))


def approver_addresses(request: LeaveRequest) -> list[str]:
    return [person.email for person in _approvers(request)]


def _approvers(request: LeaveRequest) -> list[Employee | User]:
    if request.approver and request.approver.state != request.approver.State.LEFT:
        return [request.approver]
    hr = User.objects.filter(role_grants__role=Role.HR, is_active=True).exclude(employee=request.employee)
    viewers = map(Viewer.of, hr.select_related("employee").prefetch_related("role_grants"))
    covering = [viewer for viewer in viewers if viewer.is_hr_for(request.employee)]
    return [viewer.employee if viewer.employee and viewer.employee.email else viewer.user for viewer in covering]


def _send(request: LeaveRequest, occasion: str, to: list[Employee | User], subject: str, invitation: str) -> None:
    subject %= {"name": " ".join(request.employee.name.split())}
    news, path = f"{subject}: {request} ({request.length}).", reverse("leave-request", args=[request.pk])
    body = f"{news}\n\n{invitation} {outbox.absolute(path)}\n"
    addresses = list(dict.fromkeys(person.email for person in to if person.email))
    key = f"leave:{request.pk}:{occasion}:{request.approver_id}:{request.asked_at.timestamp()}"
    outbox.queue(key, addresses, subject, body, about=request.employee.user)
    to_decide = request.pk if occasion in ("asked", "chased") else None
    in_chat(key, to, news, path, about=request.employee, leave_id=to_decide)
