from django.db import models
from django.utils import timezone
from django.utils.translation import gettext_lazy as _


class AuditEntry(models.Model):
    """What happened, as ids and a salted digest. It holds no foreign keys, so it outlives what it names."""

    at = models.DateTimeField(_("when"), default=timezone.now, db_index=True)
    event = models.CharField(_("event"), max_length=60, db_index=True)
    actor_id = models.BigIntegerField(null=True, db_index=True)
    subject = models.CharField(max_length=80, blank=True, db_index=True)
    run_id = models.UUIDField(null=True, db_index=True)
    digest = models.CharField(max_length=64)

    class Meta:
        verbose_name = _("audit entry")
        verbose_name_plural = _("audit trail")

    def __str__(self) -> str:
        return f"{self.pk}: {self.event}"


class AuditContent(models.Model):
    """An entry's readable details and their salt, kept apart so that they can be erased and the entry kept."""

    entry = models.OneToOneField(AuditEntry, models.PROTECT, primary_key=True, related_name="content")
    salt = models.CharField(max_length=32)
    details = models.JSONField()

    def __str__(self) -> str:
        return f"Details of entry {self.pk}"
