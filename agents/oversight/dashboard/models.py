from django.db import models

from agents.models import Run

# Marks a topic that is a document's title. Any other topic is the name of an agent, or empty.
DOCUMENT = "document:"
COST_PLACES = 8


class Fact(models.Model):
    """A finished run in figures, so that the dashboard reads no steps. Confidential conversations have none."""

    run = models.OneToOneField(Run, models.CASCADE, related_name="fact")
    # The account's id, only to apply the viewer's scope and to tell whether a group is too small to show.
    asker = models.BigIntegerField()
    # In the company's time zone.
    day = models.DateField()
    # The run's outcome, or "failed".
    result = models.CharField(max_length=10)
    feedback = models.CharField(max_length=4, blank=True)
    topic = models.CharField(max_length=200, blank=True)
    # Rounded, so that a year has few different values. Null for a failed run.
    ms = models.PositiveIntegerField(null=True)
    tokens = models.PositiveBigIntegerField()
    # Times 10 ** COST_PLACES, since SQLite would add decimals as floating-point numbers.
    cost = models.PositiveBigIntegerField()
    currency = models.CharField(max_length=10, blank=True)

    class Meta:
        # Each holds all that one of the dashboard's queries reads, in the order in which it groups.
        indexes = [
            models.Index(
                fields=["day", "result", "feedback", "currency", "asker", "tokens", "cost"], name="facts_by_day"
            ),
            models.Index(fields=["ms", "day", "asker"], name="facts_by_time"),
            models.Index(fields=["topic", "asker", "day"], name="facts_by_topic"),
        ]

    def __str__(self) -> str:
        return f"Fact {self.pk}"
