import secrets

from django.conf import settings
from django.db import models
from django.urls import reverse
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from agents.models import Conversation, Run, is_withheld
from hrassist.accounts.models import User
from hrassist.system.audit.guards import AppendOnly

# Without the characters that are mistaken for each other, and without vowels, so that no word is spelled.
REFERENCE_CHARACTERS = "23456789BCDFGHJKMNPQRSTVWXZ"
REFERENCE_PATTERN = f"HR-[{REFERENCE_CHARACTERS}]{{6}}"


def new_reference() -> str:
    """Random, because gaps in a sequence would count the confidential cases."""
    return "HR-" + "".join(secrets.choice(REFERENCE_CHARACTERS) for _position in range(6))


class Case(models.Model):
    """A matter handed to a person. It is confidential exactly when its conversation is."""

    class Status(models.TextChoices):
        OPEN = "open", _("Waiting for HR")
        ANSWERED = "answered", _("Answered")
        CLOSED = "closed", _("Closed")

    reference = models.CharField(_("reference"), max_length=12, primary_key=True, default=new_reference)
    conversation = models.ForeignKey(Conversation, models.CASCADE, related_name="cases")
    # Null while there is nobody who may handle it.
    owner = models.ForeignKey(settings.AUTH_USER_MODEL, models.SET_NULL, null=True, related_name="owned_cases")
    status = models.CharField(_("status"), max_length=10, choices=Status, default=Status.OPEN, db_index=True)
    due_on = models.DateField(_("due"))
    is_chased = models.BooleanField(default=False)
    # The employee agreed to attach what was said up to this moment. Null: nothing is attached.
    transcript_until = models.DateTimeField(null=True)
    # Kept from every confidential matter of this reporter, since a later question may give the first one away.
    excluded = models.ManyToManyField(settings.AUTH_USER_MODEL, related_name="cases_kept_from")
    # Kept from this case and its conversation alone: chosen by the reporter, or the subject of a confidential report.
    kept_from = models.ManyToManyField(settings.AUTH_USER_MODEL, related_name="cases_closed_to")
    # HR's first answer in confidence. What the reporter wrote before it is the report, and says whom it is about.
    report_until = models.DateTimeField(null=True, blank=True)
    key = models.CharField(max_length=200)
    created_at = models.DateTimeField(_("opened"), default=timezone.now)

    class Meta:
        verbose_name = _("case")
        constraints = [
            models.UniqueConstraint(
                fields=["conversation"], condition=~models.Q(status="closed"), name="one_live_case_per_conversation"
            )
        ]

    def __str__(self) -> str:
        return self.reference

    @property
    def reporter(self) -> User:
        return self.conversation.user

    @property
    def is_confidential(self) -> bool:
        return self.conversation.is_confidential

    @property
    def is_overdue(self) -> bool:
        return self.status == self.Status.OPEN and self.due_on < timezone.localdate()

    @property
    def url(self) -> str:
        return reverse("case", args=[self.pk])

    def transcript(self) -> models.QuerySet[Run]:
        runs = self.conversation.runs.exclude(is_withheld())
        return runs.filter(created_at__lte=self.transcript_until) if self.transcript_until else runs.none()


class Message(AppendOnly):
    """Written by the reporter or by a handler. No reasoner reads it."""

    CHANGEABLE = frozenset({"is_unread"})

    case = models.ForeignKey(Case, models.CASCADE, related_name="messages")
    author = models.ForeignKey(settings.AUTH_USER_MODEL, models.PROTECT, related_name="+")
    is_from_hr = models.BooleanField()
    text = models.TextField()
    # By the reporter.
    is_unread = models.BooleanField(default=False)
    key = models.CharField(max_length=200, blank=True)
    created_at = models.DateTimeField(default=timezone.now)

    class Meta:
        ordering = ["created_at", "pk"]

    def __str__(self) -> str:
        return f"Message {self.pk}"
