"""One email on each working morning to everyone for whom something waits. It gives counts, and no names."""

from django.db.models import Q, QuerySet
from django.urls import reverse
from django.utils import timezone
from django.utils.translation import gettext as _
from django.utils.translation import ngettext

from agents.inbox import gathering
from agents.life import checklists
from agents.life.models import ChecklistStep
from agents.oversight.cases.owners import address_of
from hrassist.accounts.models import RoleGrant, User
from hrassist.employees.access import Viewer
from hrassist.schedule.leave.models import LeaveRequest
from hrassist.schedule.worktime.schedules import Schedule, schedules_for
from hrassist.system import switches
from hrassist.system.audit import services as audit
from hrassist.system.mail import outbox

# In the recipient's own time. What arrives later is in the next morning's email.
MORNING_HOURS = range(8, 12)


def send() -> None:
    """Safe to run often, and twice at once: an email's key holds its recipient and its day."""
    if not outbox.is_configured() or switches.off(gathering.FEATURE):
        return
    viewers = [Viewer.of(user) for user in _recipients()]
    schedules = schedules_for([viewer.employee for viewer in viewers if viewer.employee])
    if sent := sum(_send_to(viewer, schedules[viewer.employee.pk] if viewer.employee else None) for viewer in viewers):
        audit.record("inbox.emailed", actor=None, emails=sent)


def _recipients() -> QuerySet[User]:
    """Everyone for whom something may wait, so that no other inbox is gathered."""
    steps = ChecklistStep.objects.filter(checklists.due_soon())
    concerned = (
        Q(pk__in=RoleGrant.objects.values("user"))
        | Q(employee__in=LeaveRequest.objects.unanswered().values("approver"))
        | Q(employee__in=steps.values("checklist__employee"))
        | Q(employee__in=steps.values("checklist__manager"))
    )
    return User.objects.filter(concerned, is_active=True).select_related("employee")


def _send_to(viewer: Viewer, schedule: Schedule | None) -> bool:
    now = timezone.localtime(timezone=schedule.zone if schedule else None)
    is_worked = schedule.works_on(now.date()) if schedule else now.weekday() < 5
    key = f"inbox:{viewer.user.pk}:{now.date()}"
    if not is_worked or now.hour not in MORNING_HOURS or outbox.has_queued(key):
        return False
    if not (items := gathering.waiting_for(viewer)):
        return False
    subject = ngettext("%d thing is waiting for you", "%d things are waiting for you", len(items)) % len(items)
    counts = "\n".join(f"{kind}: {len(group)}" for kind, group in gathering.by_kind(items).items())
    body = _("%(counts)s\n\nSign in to see them: %(link)s\n") % {
        "counts": counts,
        "link": outbox.absolute(reverse("inbox")),
    }
    # That someone gets one can show that they keep a checklist, so HR's list of undelivered mail leaves it out.
    return outbox.queue(key, [address_of(viewer.user)], subject, body, about=viewer.user, is_confidential=True)
