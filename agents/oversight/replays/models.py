from django.db import models
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from agents.models import Run
from hrassist.language_model.models import Connection


class Expectation(models.Model):
    """HR's later word on a reviewed answer. Without one, the answer itself is what a replay is compared with."""

    run = models.OneToOneField(Run, models.CASCADE, related_name="expectation")
    is_dropped = models.BooleanField(default=False)
    # As `agents.oversight.replays.comparing.Said`.
    accepted = models.JSONField(null=True)
    accepted_at = models.DateTimeField(null=True)

    def __str__(self) -> str:
        return f"Expectation {self.pk}"


class Replay(models.Model):
    class Status(models.TextChoices):
        RUNNING = "running", _("Running")
        PAUSED = "paused", _("Paused")
        DONE = "done", _("Done")

    status = models.CharField(_("status"), max_length=10, choices=Status, default=Status.RUNNING)
    # Why it is paused.
    note = models.TextField(blank=True)
    tokens = models.PositiveBigIntegerField(_("model tokens"), default=0)
    created_at = models.DateTimeField(_("started"), default=timezone.now)
    # A model that is not in use yet, to replay on. Its name stays when it is removed.
    connection = models.ForeignKey(Connection, models.SET_NULL, null=True, related_name="+")
    model_tried = models.TextField(blank=True, default="", db_default="")
    # Until then a worker is on it, or is about to be.
    lease_until = models.DateTimeField(default=timezone.now)

    class Meta:
        ordering = ["-pk"]
        constraints = [
            models.UniqueConstraint(fields=["status"], condition=models.Q(status="running"), name="one_running_replay")
        ]

    def __str__(self) -> str:
        return f"Replay {self.pk}"


class Comparison(models.Model):
    """One reviewed answer in one replay."""

    class Finding(models.IntegerChoices):
        """In the order in which HR should read them."""

        RIGHT_DIFFERS = 1, _("Was right, now differs")
        WRONG_DIFFERS = 2, _("Was wrong, now differs")
        FAILED = 3, _("Could not be answered")
        STILL_WRONG = 4, _("Still wrong")
        STILL_RIGHT = 5, _("Still right")
        SKIPPED = 6, _("Not replayed")
        WAITING = 7, _("Waiting")

    replay = models.ForeignKey(Replay, models.CASCADE, related_name="comparisons")
    run = models.ForeignKey(Run, models.CASCADE, related_name="comparisons")
    finding = models.PositiveSmallIntegerField(choices=Finding, default=Finding.WAITING)
    # More than the wording differs.
    is_material = models.BooleanField(default=False)
    # Both as `agents.oversight.replays.comparing.Said`.
    before = models.JSONField(null=True)
    after = models.JSONField(null=True)
    note = models.TextField(blank=True)
    attempts = models.PositiveSmallIntegerField(default=0)
    is_accepted = models.BooleanField(default=False)

    class Meta:
        ordering = ["finding", "-is_material", "pk"]
        constraints = [models.UniqueConstraint(fields=["replay", "run"], name="one_comparison_per_replay_and_run")]

    def __str__(self) -> str:
        return f"Comparison {self.pk}"
