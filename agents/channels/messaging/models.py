from django.conf import settings
from django.db import models
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from agents.models import Conversation, Run
from hrassist.employees.models import Employee
from hrassist.system.encryption import EncryptedTextField


class Link(models.Model):
    """Whose account a person on a platform is. `linking` checks that it still holds, each time it is used."""

    platform = models.CharField(max_length=20)
    person_id = models.CharField(max_length=255)
    user = models.ForeignKey(settings.AUTH_USER_MODEL, models.CASCADE, related_name="chat_links")
    # What the platform said of the person at `checked_at`.
    email = models.CharField(max_length=254, blank=True)
    address = models.JSONField()
    checked_at = models.DateTimeField(default=timezone.now)
    # Of a link made by signing in, which ends when the account's sessions do. Empty if it was matched by email.
    session_hash = models.CharField(max_length=64, blank=True)
    # The one that their next message continues.
    conversation = models.ForeignKey(Conversation, models.SET_NULL, null=True, related_name="+")
    created_at = models.DateTimeField(default=timezone.now)

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["platform", "person_id"], name="one_link_per_person"),
            models.UniqueConstraint(fields=["platform", "user"], name="one_link_per_account"),
        ]

    def __str__(self) -> str:
        return f"Link {self.pk}"


class Job(models.Model):
    """An event and then its reply, or a notice. Once it is done, only what stops a repeat is kept."""

    class Stage(models.TextChoices):
        RECEIVED = "received"
        REPLYING = "replying"
        DONE = "done"

    platform = models.CharField(max_length=20)
    key = models.CharField(max_length=64, unique=True)
    stage = models.CharField(max_length=10, choices=Stage)
    # Who wrote. A notice has `employee` instead, who may never have written.
    person_id = models.CharField(max_length=255, blank=True)
    employee = models.ForeignKey(Employee, models.CASCADE, null=True, related_name="+")
    about = models.ForeignKey(Employee, models.CASCADE, null=True, related_name="+")
    # JSON: an `Incoming` at first, and then an `Outgoing`.
    content = EncryptedTextField(blank=True)
    run = models.ForeignKey(Run, models.CASCADE, null=True, related_name="+")
    # The platform's id of the message that says "Working on it".
    sign = models.CharField(max_length=255, blank=True)
    parts_sent = models.PositiveIntegerField(default=0)

    # A worker claims the job by counting up and moving `due_at` forward, so the claim of one that dies runs out.
    claims = models.PositiveIntegerField(default=0)
    due_at = models.DateTimeField(default=timezone.now)
    problem = models.CharField(max_length=200, blank=True)
    created_at = models.DateTimeField(default=timezone.now)

    class Meta:
        indexes = [models.Index(fields=["stage", "due_at"], name="chat_jobs_due")]

    def __str__(self) -> str:
        return f"Job {self.pk}"


class Options(models.Model):
    """One row, or none while HR has changed nothing."""

    allows_pay = models.BooleanField(_("show pay in Slack and Teams"), default=False)

    def __str__(self) -> str:
        return "Slack and Teams"

    @classmethod
    def current(cls) -> "Options":
        return cls.objects.first() or cls(pk=1)
