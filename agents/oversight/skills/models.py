from django.db import models
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from agents.models import Run

# The subject in `hrassist.system.generations`.
SKILLS = "skills"


class Skill(models.Model):
    """Tool calls that once answered a question, with parameters in place of everything particular to it."""

    class Status(models.TextChoices):
        DRAFT = "draft", _("Draft")
        APPROVED = "approved", _("Approved")
        RETIRED = "retired", _("Retired")

    name = models.CharField(_("name"), max_length=80)
    status = models.CharField(_("status"), max_length=10, choices=Status, default=Status.DRAFT)
    # One a line, with each parameter in braces.
    examples = models.TextField(_("example questions"), max_length=4000)
    # As `agents.oversight.skills.recipes.Recipe`.
    recipe = models.JSONField(default=dict)
    # A draft is still in the employee's words, and goes when their run does. Approval cuts the tie.
    run = models.OneToOneField(Run, models.CASCADE, null=True, related_name="skill_draft")
    created_at = models.DateTimeField(_("saved"), default=timezone.now)

    class Meta:
        ordering = ["name", "pk"]

    def __str__(self) -> str:
        return self.name

    @property
    def example_lines(self) -> list[str]:
        return [line.strip() for line in self.examples.splitlines() if line.strip()]
