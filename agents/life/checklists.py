"""Starting, sharing and ticking checklists, and who sees which of their steps."""

from collections.abc import Collection, Iterator
from datetime import date, timedelta
from uuid import UUID

from django.db import transaction
from django.db.models import F, Q, QuerySet
from django.utils import timezone
from django.utils.translation import gettext as _

from agents.life.models import Checklist, ChecklistStep, Guide, Owner
from hrassist.accounts.models import User
from hrassist.employees.access import Viewer
from hrassist.employees.models import Employee
from hrassist.errors import Refusal
from hrassist.schedule.leave import approvers
from hrassist.system.audit import services as audit
from hrassist.system.waiting import Waiting
from hrassist.text import numbers

MAX_KEPT = 20
# How long before it is due a step comes into its owner's inbox.
WARNING = timedelta(days=3)


def steps_for(viewer: Viewer) -> QuerySet[ChecklistStep]:
    """All of their own checklists' steps and, of one that was shared with them, only those that they own."""
    if not viewer.user.is_active:
        return ChecklistStep.objects.none()
    seen = Q(owner=Owner.HR, checklist__is_shared_with_hr=True) & viewer.looks_after("checklist__employee__")
    if (own := viewer.employee) and own.state != Employee.State.LEFT:
        seen |= Q(checklist__employee=own)
        seen |= Q(owner=Owner.MANAGER, checklist__manager=own, checklist__employee__manager=own)
    return ChecklistStep.objects.filter(seen)


def visible_to(viewer: Viewer) -> QuerySet[Checklist]:
    return Checklist.objects.filter(pk__in=steps_for(viewer).values("checklist")).select_related("employee")


def due_soon() -> Q:
    return Q(done_on=None, due_on__lte=timezone.localdate() + WARNING)


def to_do(viewer: Viewer) -> QuerySet[ChecklistStep]:
    """A step that is not shared with its owner is the employee's to see to."""
    with_manager = Q(owner=Owner.MANAGER, checklist__manager=F("checklist__employee__manager"))
    handed_over = Q(owner=Owner.HR, checklist__is_shared_with_hr=True) | with_manager
    theirs = ChecklistStep.objects.filter(handed_over, checklist__employee__user=viewer.user)
    return steps_for(viewer).filter(due_soon()).exclude(pk__in=theirs.values("pk"))


def waiting(viewer: Viewer) -> Iterator[Waiting]:
    """For the inbox. A title leaves out the event and the step, since the chat repeats it."""
    for step in to_do(viewer).select_related("checklist__employee"):
        checklist = step.checklist
        facts = {"name": checklist.employee.name, "day": numbers.day(step.due_on)}
        is_own = checklist.employee == viewer.employee
        title = _("A step of your own, due %(day)s") if is_own else _("A step for %(name)s, due %(day)s")
        since = max(step.due_on - WARNING, timezone.localdate(checklist.created_at))
        yield Waiting(_("Checklist steps"), title % facts, checklist.url, since)


def may_share_with(employee: Employee, owners: Collection[str]) -> list[Owner]:
    """Those of the steps' owners who could be told."""
    others = [Owner.MANAGER, Owner.HR] if approvers.first_for(employee) else [Owner.HR]
    return [owner for owner in others if owner in owners]


@transaction.atomic
def start(
    guide: Guide, day: date, *, actor: User, shared: Collection[str] = (), run_id: UUID | None = None
) -> Checklist:
    employee = Employee.objects.select_for_update(no_key=True).filter(user=actor).first()
    if employee is None or not (planned := guide.planned_steps()):
        raise Refusal(_("This checklist is no longer available."))
    if employee.checklists.count() >= MAX_KEPT:
        raise Refusal(_("You have %d checklists, which is the limit; delete one first.") % MAX_KEPT)
    last_due_on = day + timedelta(planned[-1].days)
    checklist = employee.checklists.create(name=guide.name, run_id=run_id, last_due_on=last_due_on)
    ChecklistStep.objects.bulk_create(
        ChecklistStep(checklist=checklist, text=step.text, owner=step.owner, due_on=day + timedelta(step.days))
        for step in planned
    )
    _record("life.checklist_started", checklist, actor)
    for owner in shared:
        share(checklist, owner, actor=actor, is_shared=True)
    return checklist


@transaction.atomic
def share(checklist: Checklist, owner: str, *, actor: User, is_shared: bool) -> None:
    _require_keeper(checklist, actor)
    if owner not in may_share_with(checklist.employee, set(checklist.steps.values_list("owner", flat=True))):
        raise Refusal(_("This checklist has no steps to share with them."))
    if owner == Owner.HR:
        checklist.is_shared_with_hr = is_shared
    else:
        checklist.manager = approvers.first_for(checklist.employee) if is_shared else None
    checklist.save(update_fields=["is_shared_with_hr" if owner == Owner.HR else "manager"])
    _record("life.checklist_shared" if is_shared else "life.checklist_unshared", checklist, actor, owner=owner)


@transaction.atomic
def tick(checklist: Checklist, step_id: str, *, actor: User, is_done: bool) -> None:
    steps = steps_for(Viewer.of(actor)).filter(checklist=checklist)
    if (step := next((step for step in steps if str(step.pk) == step_id), None)) is None:
        raise Refusal(_("There is no such step of yours on this checklist."))
    changed = ChecklistStep.objects.filter(pk=step.pk, done_on__isnull=is_done)
    if changed.update(done_on=timezone.localdate() if is_done else None):
        _record("life.step_done" if is_done else "life.step_reopened", checklist, actor)


@transaction.atomic
def delete(checklist: Checklist, *, actor: User) -> None:
    _require_keeper(checklist, actor)
    if Employee.objects.filter(pk=checklist.employee_id, legal_hold__isnull=False).exists():
        raise Refusal(_("This checklist cannot be deleted at present. You can still stop sharing it."))
    _record("life.checklist_deleted", checklist, actor)
    checklist.delete()


def _require_keeper(checklist: Checklist, actor: User) -> None:
    if checklist.employee.user_id != actor.pk:
        raise Refusal(_("Only the person whose checklist it is can do that."))


def _record(event: str, checklist: Checklist, actor: User, **details: str) -> None:
    is_keeper = checklist.employee.user_id == actor.pk
    audit.record(event, actor=actor, subject=checklist, run_id=checklist.run_id if is_keeper else None, **details)
