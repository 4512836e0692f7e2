import uuid

from django.conf import settings
from django.db import models
from django.utils import timezone
from django.utils.translation import gettext_lazy as _


class Message(models.Model):
    """One email to one person. Once it is sent, only what stops it from being queued again is kept."""

    class Status(models.TextChoices):
        WAITING = "waiting", _("Waiting")
        SENT = "sent", _("Sent")
        FAILED = "failed", _("Not delivered")
        DISCARDED = "discarded", _("Discarded")

    # The SHA-256 of the caller's key, and the recipient's place among those given with it.
    key = models.CharField(max_length=64)
    position = models.PositiveIntegerField()
    # For the Message-ID, which lets a mailbox drop the copy sent after a crash.
    token = models.UUIDField(default=uuid.uuid4)
    recipient = models.CharField(_("to"), max_length=254, blank=True)
    subject = models.TextField(blank=True)
    body = models.TextField(blank=True)
    calendar = models.BinaryField(default=b"")
    method = models.CharField(max_length=20, blank=True)
    # The SHA-256 of calendar UID and recipient. Messages that share one go out in order.
    series = models.CharField(max_length=64, blank=True, db_index=True)
    about = models.ForeignKey(settings.AUTH_USER_MODEL, models.CASCADE, null=True, related_name="+")
    is_confidential = models.BooleanField(default=False)

    status = models.CharField(max_length=10, choices=Status, default=Status.WAITING)
    attempts = models.PositiveIntegerField(default=0)
    created_at = models.DateTimeField(default=timezone.now)
    # A worker claims the message by moving this forward, so the claim of a worker that dies runs out.
    due_at = models.DateTimeField(default=timezone.now)
    failing_since = models.DateTimeField(null=True)
    # In our own words: a server's reply may quote the message.
    problem = models.CharField(_("problem"), max_length=200, blank=True)

    class Meta:
        verbose_name = _("email")
        constraints = [models.UniqueConstraint(fields=["key", "position"], name="one_message_per_key_and_recipient")]
        indexes = [models.Index(fields=["status", "due_at"], name="mail_due")]

    def __str__(self) -> str:
        return f"Email {self.pk}"


# What a message is reduced to when it is sent or discarded.
ERASED = {"recipient": "", "subject": "", "body": "", "calendar": b"", "about": None, "problem": ""}
