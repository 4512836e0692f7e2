import uuid

from django.conf import settings
from django.db import models
from django.utils import timezone
from django.utils.translation import gettext_lazy as _


class Kind(models.TextChoices):
    EMPLOYEES = "employees", _("Employees and leave balances")
    EXPENSES = "expenses", _("Expenses")


class Choices(models.Model):
    """What HR says about a file."""

    kind = models.CharField(_("kind"), max_length=20, choices=Kind)
    filename = models.CharField(_("file"), max_length=255)
    # A field by header, only where HR overruled the proposal, so that the other columns are screened in every file.
    corrections = models.JSONField(default=dict)
    # The fields of `Hints`.
    answers = models.JSONField(default=dict)

    class Meta:
        abstract = True

    def __str__(self) -> str:
        return self.filename


class RememberedMapping(Choices):
    headers = models.JSONField(default=list)
    headers_digest = models.CharField(max_length=64)
    saved_at = models.DateTimeField(_("last confirmed"), auto_now=True)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["kind", "headers_digest"], name="one_mapping_per_headers")]


class Upload(Choices):
    """A file that waits for its uploader to confirm it."""

    id = models.UUIDField(primary_key=True, default=uuid.uuid4)
    # Outlives the account, so that the stored file is still found and deleted.
    uploader = models.ForeignKey(settings.AUTH_USER_MODEL, models.SET_NULL, null=True, related_name="+")
    worksheet = models.CharField(max_length=100, blank=True, default="")
    # Counts changes to the choices: a preview confirms only the choices that it showed.
    revision = models.PositiveIntegerField(default=0)
    created_at = models.DateTimeField(default=timezone.now)

    @property
    def path(self) -> str:
        return f"imports/{self.pk}"
