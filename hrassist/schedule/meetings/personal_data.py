from collections.abc import Iterator
from typing import Any

from django.db.models import Q
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from hrassist.access.privacy.marks import ERASED
from hrassist.access.privacy.register import Erasing, Holding, Lifetime, Reader, Rows, replace_marks
from hrassist.employees.models import Employee
from hrassist.schedule.meetings import invitations
from hrassist.schedule.meetings.models import Meeting


def _export(rows: Rows, employee: Employee, reader: Reader) -> Iterator[dict[str, Any]]:
    for meeting in rows.select_related("organiser").prefetch_related("attendees").iterator(200):
        people = {"organiser": meeting.organiser.name, "attendees": [each.name for each in meeting.attendees.all()]}
        yield {name: getattr(meeting, name) for name in ("topic", "start", "end", "status")} | people


def _leave(rows: Rows, erasing: Erasing) -> None:
    """A colleague's meeting goes on without them. One of their own that is still to come is called off."""
    replace_marks(rows, ["topic"], erasing.marks)
    own = rows.filter(organiser=erasing.employee)
    for meeting in own.filter(status=Meeting.Status.BOOKED, end__gt=timezone.now()):
        meeting.attendees.remove(erasing.employee)
        meeting.status, meeting.sequence = Meeting.Status.CANCELLED, meeting.sequence + 1
        meeting.organiser.name = ERASED
        meeting.updated_at = timezone.now()
        invitations.send(meeting)
    own.delete()


MEETINGS = Holding(
    Meeting,
    _("Meetings"),
    lambda employees: Q(
        pk__in=Meeting.objects.filter(Q(attendees__in=employees) | Q(organiser__in=employees)).values("pk")
    ),
    _export,
    remove=_leave,
    texts=["topic"],
    parts=[Meeting.attendees.through],
)
HOLDINGS = [MEETINGS]
LIFETIMES = [Lifetime("meetings", _("Past meetings"), _("From their end."), MEETINGS, lambda cutoff: Q(end__lt=cutoff))]
