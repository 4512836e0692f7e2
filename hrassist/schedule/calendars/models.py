from datetime import datetime, timedelta
from typing import Literal

from django.db import models
from django.utils.translation import gettext_lazy as _

from hrassist.system.encryption import EncryptedTextField, Unreadable

Freshness = Literal["fresh", "stale", "unknown"]

LINK_STALE_AFTER = timedelta(hours=6)
FILE_STALE_AFTER = timedelta(days=7)
MAX_LINK_CHARACTERS = 2000


class Calendar(models.Model):
    """Where one employee's busy times come from: the last file, or a subscription link."""

    employee = models.OneToOneField("employees.Employee", models.CASCADE, related_name="calendar")
    # Whoever has the link can read the whole calendar: it is never shown, logged or audited.
    link = EncryptedTextField(blank=True)
    checked_at = models.DateTimeField(null=True, blank=True)
    read_at = models.DateTimeField(_("last read"), null=True, blank=True)
    known_until = models.DateTimeField(_("known until"), null=True, blank=True)
    # Of what was last read from the link, so that an unchanged calendar is not expanded again.
    digest = models.CharField(max_length=64, blank=True)
    problem = models.TextField(_("problem"), blank=True)

    def __str__(self) -> str:
        return str(self.employee)

    @property
    def host(self) -> str:
        if isinstance(self.link, Unreadable):
            return str(_("an unknown host"))
        return self.link.split("/")[2] if self.link else ""

    def freshness(self, now: datetime, until: datetime | None = None) -> Freshness:
        if self.read_at is None or self.known_until is None or self.known_until < max(now, until or now):
            return "unknown"
        limit = LINK_STALE_AFTER if self.link else FILE_STALE_AFTER
        return "stale" if self.problem or now - self.read_at > limit else "fresh"


class BusyTime(models.Model):
    """One occurrence of an event. What it is about, and with whom, is never stored."""

    calendar = models.ForeignKey(Calendar, models.CASCADE, related_name="busy_times", db_index=False)
    start = models.DateTimeField()
    end = models.DateTimeField()
    # Recognises one of our own invitations when it comes back through someone's calendar.
    uid_digest = models.CharField(max_length=32, blank=True)

    class Meta:
        indexes = [models.Index(fields=["calendar", "end"])]
        constraints = [models.CheckConstraint(condition=models.Q(end__gt=models.F("start")), name="busy_time_in_order")]

    def __str__(self) -> str:
        return f"{self.start} – {self.end}"
