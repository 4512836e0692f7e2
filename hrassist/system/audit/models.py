from django.db import models
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from hrassist.system.audit.guards import AppendOnly


class AuditEntry(AppendOnly):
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


class AuditContent(AppendOnly):
    """An entry's readable details and their salt, kept apart so that they can be erased and the entry kept."""

    entry = models.OneToOneField(AuditEntry, models.PROTECT, primary_key=True, related_name="content")
    salt = models.CharField(max_length=32)
    details = models.JSONField()

    def __str__(self) -> str:
        return f"Details of entry {self.pk}"


class HiddenEntry(models.Model):
    """For confidential HR alone: the entry would show that a confidential matter, since deleted, once existed."""

    entry = models.OneToOneField(AuditEntry, models.PROTECT, primary_key=True, related_name="hidden")

    def __str__(self) -> str:
        return f"Hidden entry {self.pk}"


class Seal(AppendOnly):
    """The digest of one stored row, or the tombstone of an erased one. The sealer makes it a link of the chain."""

    kind = models.CharField(max_length=20)
    # Which row: see `kinds.Key`.
    owner = models.CharField(max_length=36, blank=True)
    number = models.BigIntegerField()
    # Emptied by erasure. Without it, the digest cannot be used to test a guess at the content.
    salt = models.CharField(max_length=32, blank=True)
    digest = models.CharField(max_length=64, blank=True)
    # In a tombstone, the id of the audit entry that says who erased the row and why. Otherwise 0.
    erased_by = models.BigIntegerField(default=0)
    position = models.BigIntegerField(null=True)
    link = models.CharField(max_length=64, blank=True)

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["owner", "kind", "number", "erased_by"], name="one_seal_per_row"),
            models.UniqueConstraint(
                fields=["position"], condition=models.Q(position__isnull=False), name="one_link_per_position"
            ),
        ]
        indexes = [models.Index(fields=["id"], condition=models.Q(position=None), name="seals_not_yet_chained")]

    def __str__(self) -> str:
        return f"Seal {self.pk}"
