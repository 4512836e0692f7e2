from django.db import models
from django.utils.translation import gettext_lazy as _

from agents.models import Run


class Unanswered(models.Model):
    """A question that found no answer, and the group of like questions that it belongs to."""

    run = models.OneToOneField(Run, models.CASCADE, related_name="unanswered")
    # The id of the group's first member, as a plain number so that the group outlives it.
    group = models.PositiveBigIntegerField(db_index=True)
    # Half-precision floats.
    vector = models.BinaryField()
    nearest_section = models.TextField(blank=True)

    class Meta:
        verbose_name = _("gap")

    def __str__(self) -> str:
        return f"Unanswered question {self.pk}"
