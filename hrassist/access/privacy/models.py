from django.db import models
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from hrassist.employees.models import Employee


class Period(models.Model):
    """How long one kind of data is kept. A kind with no row is kept for good."""

    kind = models.CharField(max_length=40, primary_key=True)
    days = models.PositiveIntegerField()

    class Meta:
        verbose_name = _("retention period")

    def __str__(self) -> str:
        return self.kind


class Hold(models.Model):
    """While it stands, nothing of this employee's is purged or erased."""

    employee = models.OneToOneField(Employee, models.PROTECT, related_name="legal_hold")
    reason = models.TextField(_("reason"))
    placed_at = models.DateTimeField(default=timezone.now)

    class Meta:
        verbose_name = _("legal hold")

    def __str__(self) -> str:
        return f"Legal hold {self.pk}"


class Erasure(models.Model):
    """All that is left of an erased employee: keyed digests, by which an import can tell that it brings them back."""

    id_digest = models.CharField(max_length=64)
    email_digest = models.CharField(max_length=64, blank=True)
    at = models.DateTimeField(default=timezone.now)

    def __str__(self) -> str:
        return f"Erasure {self.pk}"


class DataSubject(Employee):
    """An employee, for the admin's pages of holds, export and erasure."""

    class Meta:
        proxy = True
        verbose_name = _("personal data")
        verbose_name_plural = _("personal data")
