"""Ask for a change of details, decide on it, and export it."""

import unicodedata
from collections.abc import Iterator
from datetime import timedelta
from typing import Any
from uuid import UUID

from django.core.exceptions import PermissionDenied
from django.db import transaction
from django.urls import reverse
from django.utils import timezone
from django.utils.translation import gettext as _

from hrassist.accounts.models import User
from hrassist.changes import details, webhook
from hrassist.changes.models import MAX_COMMENT, MAX_VALUE, Change, Detail
from hrassist.employees.access import Viewer
from hrassist.employees.models import Employee
from hrassist.errors import Refusal
from hrassist.files.tables.writing import Value, csv_lines
from hrassist.schedule.leave.services import lock
from hrassist.system import notices, switches
from hrassist.system.audit import services as audit
from hrassist.system.mail import outbox
from hrassist.system.waiting import Waiting

Status = Change.Status

CHANGES_PER_DAY = 20
HEADERS = ["change", "employee_id", "name", "detail", "label", "value", "approved_by", "approved_on"]


def one_line(text: str) -> str:
    return " ".join("".join(" " if unicodedata.category(char) in ("Cc", "Cs") else char for char in text).split())


def checked(key: str, value: str) -> tuple[Detail, str]:
    if (detail := details.offered().get(key)) is None:
        raise Refusal(_("HR does not take that change here."))
    if not 0 < len(value := one_line(value)) <= MAX_VALUE:
        raise Refusal(_("Give the new value, in at most %d characters.") % MAX_VALUE)
    return detail, value


@transaction.atomic
def propose(key: str, value: str, *, actor: User, run_id: UUID | None = None) -> Change:
    """For the actor's own record. It replaces a change of the same detail that HR has not decided yet."""
    switches.require(details.FEATURE)
    own = Viewer.of(actor).employee
    if own is None or (employee := lock(own.pk)).state == Employee.State.LEFT:
        raise Refusal(_("Your account is not linked to an employee record."))
    detail, value = checked(key, value)
    earlier = Change.objects.filter(employee=employee)
    if earlier.filter(created_at__gt=timezone.now() - timedelta(days=1)).count() >= CHANGES_PER_DAY:
        raise Refusal(_("You can ask for %d changes a day; try again tomorrow.") % CHANGES_PER_DAY)
    earlier.filter(detail=key, status=Status.WAITING).update(status=Status.REPLACED)
    change = earlier.create(employee=employee, detail=key, label=detail.label, value=value)
    record("details.proposed", change, actor, run_id=run_id)
    return change


@transaction.atomic
def withdraw(change: Change, *, actor: User) -> None:
    if change.employee.user_id != actor.pk:
        raise PermissionDenied
    _move(change, Status.WAITING, Status.WITHDRAWN)
    record("details.withdrawn", change, actor)


@transaction.atomic
def decide(change: Change, *, actor: User, approve: bool, comment: str = "") -> None:
    _require_other_hr(change, actor)
    if len(comment := one_line(comment)) > MAX_COMMENT:
        raise Refusal(_("A comment can have at most %d characters.") % MAX_COMMENT)
    decision = {"decided_by": actor, "decided_at": timezone.now(), "comment": comment}
    _move(change, Status.WAITING, Status.APPROVED if approve else Status.DECLINED, **decision)
    record("details.approved" if approve else "details.declined", change, actor)
    if approve:
        same = Change.objects.filter(employee=change.employee, detail=change.detail, status=Status.APPROVED)
        same.exclude(pk=change.pk).update(status=Status.REPLACED)
        webhook.queue("details.approved", change.employee, dict(zip(HEADERS, _row(change), strict=True)), change=change)
    # The value and the comment stay behind the sign-in.
    subject = _("Your change of details was approved") if approve else _("Your change of details was declined")
    body = f"{subject}: {change.label}.\n\n{_('See it:')} {outbox.absolute(reverse('profile'))}\n"
    key = f"details:{change.pk}:{change.created_at.timestamp()}"
    outbox.queue(key, [change.employee.email], subject, body, about=change.employee.user)
    notices.in_chat(key, [change.employee], f"{subject}.", reverse("profile"))


@transaction.atomic
def confirm_by_hand(change: Change, *, actor: User) -> None:
    """For a detail that imports do not bring back, or bring back in other words."""
    _require_other_hr(change, actor)
    _move(change, Status.APPROVED, Status.CONFIRMED)
    record("details.confirmed", change, actor)


@transaction.atomic
def export(*, actor: User) -> str:
    """The approved changes that nothing has confirmed yet, as CSV. So a lost file loses no change."""
    if not actor.is_reviewer:
        raise PermissionDenied
    approved = Change.objects.looked_after_by(Viewer.of(actor)).filter(status=Status.APPROVED)
    changes = list(approved.select_related("employee", "decided_by").order_by("pk"))
    for change in changes:
        change.exported_at = change.exported_at or timezone.now()
    Change.objects.bulk_update(changes, ["exported_at"], batch_size=100)
    audit.record("details.exported", actor=actor, changes=len(changes))
    return "".join(csv_lines([HEADERS, *map(_row, changes)]))


def waiting(viewer: Viewer) -> Iterator[Waiting]:
    undecided = Change.objects.looked_after_by(viewer).filter(status=Status.WAITING)
    for change in undecided.exclude(employee__user=viewer.user).select_related("employee"):
        url, since = reverse("admin:changes_change_change", args=[change.pk]), timezone.localdate(change.created_at)
        yield Waiting(_("Changes of details"), f"{change.employee.name}: {change.label}", url, since)


def record(event: str, change: Change, actor: User | None, run_id: UUID | None = None) -> None:
    """The value stays out of the audit trail."""
    audit.record(event, actor=actor, subject=change, run_id=run_id, employee=str(change.employee))


def _require_other_hr(change: Change, actor: User) -> None:
    if not Viewer.of(actor).is_hr_for(change.employee):
        raise PermissionDenied
    if change.employee.user_id == actor.pk:
        raise Refusal(_("Someone else in HR has to deal with your own change."))


def _move(change: Change, old: str, new: str, **values: Any) -> None:
    lock(change.employee_id)
    is_moved = Change.objects.filter(pk=change.pk, status=old).update(status=new, **values)
    change.refresh_from_db()
    if not is_moved:
        raise Refusal(_("Nothing was done. This change now stands as: %s.") % change.get_status_display())


def _row(change: Change) -> list[Value]:
    employee, approved_on = change.employee, timezone.localdate(change.decided_at)
    who = [str(change.pk), employee.employee_id, employee.name]
    return [*who, change.detail, change.label, change.value, str(change.decided_by or ""), approved_on]
