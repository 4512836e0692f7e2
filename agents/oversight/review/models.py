from django.conf import settings
from django.db import models
from django.utils.translation import gettext_lazy as _

from agents.models import Run


class Reason(models.TextChoices):
    """Why a run needs eyes, the most pressing first."""

    THUMBS_DOWN = "down", _("Marked not helpful")
    NOT_FOUND = "not_found", _("No answer was found")
    FAILED = "failed", _("Failed before it could answer")
    RETRIED = "retried", _("A draft failed the checks")
    UNAPPROVED_RULE = "unapproved_rule", _("Used a rule that HR had not approved")
    SAMPLE = "sample", _("Picked at random")


class Review(models.Model):
    """What HR made of one answer. Without a verdict, it is only assigned or commented on."""

    class Verdict(models.TextChoices):
        RIGHT = "right", _("Right")
        WRONG = "wrong", _("Wrong")

    run = models.OneToOneField(Run, models.CASCADE, related_name="review")
    assignee = models.ForeignKey(settings.AUTH_USER_MODEL, models.SET_NULL, null=True, blank=True, related_name="+")
    verdict = models.CharField(_("verdict"), max_length=5, choices=Verdict, blank=True)
    comment = models.TextField(_("comment"), blank=True)
    reviewer = models.ForeignKey(settings.AUTH_USER_MODEL, models.SET_NULL, null=True, blank=True, related_name="+")
    reviewed_at = models.DateTimeField(_("reviewed"), null=True, blank=True)

    class Meta:
        verbose_name = _("review")

    def __str__(self) -> str:
        return f"Review {self.pk}"


class Flag(models.Model):
    """A reason that only a run's steps show, stored so that the queue reads no steps."""

    run = models.ForeignKey(Run, models.CASCADE, related_name="flags")
    reason = models.CharField(max_length=20, choices=Reason)
    asked_at = models.DateTimeField()

    class Meta:
        constraints = [models.UniqueConstraint(fields=["run", "reason"], name="one_flag_per_reason")]
        indexes = [models.Index(fields=["reason", "asked_at"], name="flags_by_reason")]

    def __str__(self) -> str:
        return self.get_reason_display()
