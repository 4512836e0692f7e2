import uuid

from django.db import models
from django.urls import reverse
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from hrassist.employees.access import Viewer
from hrassist.employees.models import Employee


class MeetingQuerySet(models.QuerySet["Meeting"]):
    def visible_to(self, viewer: Viewer) -> "MeetingQuerySet":
        """Attendees only: whom someone meets, and about what, is no business of their manager's or of HR's."""
        return self.filter(attendees=viewer.employee) if viewer.employee else self.none()

    def upcoming(self) -> "MeetingQuerySet":
        return self.filter(status=Meeting.Status.BOOKED, end__gt=timezone.now()).order_by("start", "pk")


class Meeting(models.Model):
    class Status(models.TextChoices):
        BOOKED = "booked", _("booked")
        CANCELLED = "cancelled", _("cancelled")

    # Calendar programs know a meeting by its UID, and keep the copy with the highest sequence.
    uid = models.UUIDField(default=uuid.uuid4, unique=True, editable=False)
    sequence = models.PositiveIntegerField(default=0)
    organiser = models.ForeignKey(Employee, models.CASCADE, related_name="organised_meetings")
    # The organiser is one of them.
    attendees = models.ManyToManyField(Employee, related_name="meetings")
    topic = models.TextField(_("topic"), blank=True)
    start = models.DateTimeField(_("start"))
    end = models.DateTimeField(_("end"), db_index=True)
    status = models.CharField(_("status"), max_length=10, choices=Status, default=Status.BOOKED)
    # The address that the invitations name as their organiser. Calendar programs ignore an update from another one,
    # so it never changes. Empty where the first invitation named the employee.
    mailbox = models.CharField(max_length=320, blank=True)
    # The idempotency key of the booking.
    key = models.CharField(max_length=200, unique=True)
    updated_at = models.DateTimeField(auto_now=True)

    objects = MeetingQuerySet.as_manager()

    class Meta:
        verbose_name = _("meeting")
        constraints = [
            models.CheckConstraint(condition=models.Q(end__gt=models.F("start")), name="meeting_ends_after_it_starts")
        ]

    def __str__(self) -> str:
        # The audit trail keeps this, so it leaves out the topic.
        return f"Meeting {self.pk}"

    @property
    def minutes(self) -> int:
        return int((self.end - self.start).total_seconds()) // 60

    @property
    def ics_url(self) -> str:
        return reverse("meeting-ics", args=[self.uid])
