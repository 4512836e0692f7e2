import uuid
from typing import NamedTuple

from django.core.exceptions import ValidationError
from django.core.validators import MaxLengthValidator
from django.db import models
from django.urls import reverse
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from hrassist.employees.models import Employee
from policies.service_links.models import Service

MAX_QUESTIONS, MAX_WORDINGS, MAX_STEPS = 4, 30, 30
MAX_STEP_CHARACTERS, MAX_DAYS = 200, 730


class Owner(models.TextChoices):
    # Whoever keeps the checklist. In a guide for managers, that is the manager who asked.
    EMPLOYEE = "employee", _("Employee")
    MANAGER = "manager", _("Manager")
    HR = "hr", _("HR")


class PlannedStep(NamedTuple):
    text: str
    owner: Owner
    # From the checklist's day. Negative: before it.
    days: int


def lines(text: str) -> list[str]:
    return list(filter(None, map(str.strip, text.splitlines())))


class Guide(models.Model):
    """One that HR has added, or its changes to one that ships. `guides.SHIPPED` holds those that it has not changed."""

    key = models.SlugField(max_length=40, primary_key=True)
    name = models.CharField(_("name"), max_length=100)
    opening = models.CharField(_("opening sentence"), max_length=500)
    # These two are only for a guide that HR adds.
    wordings = models.TextField(_("how people say it"), blank=True, validators=[MaxLengthValidator(3000)])
    is_for_managers = models.BooleanField(_("for managers only"), default=False)
    questions = models.TextField(_("what to look up"), blank=True, validators=[MaxLengthValidator(1000)])
    # Pairs of a document's id and a section's headings, so that a pin follows the document's new versions.
    pins = models.JSONField(default=list, blank=True)
    # The keys of kinds of leave.
    leave_kinds = models.JSONField(default=list, blank=True)
    service = models.ForeignKey(
        Service, models.SET_NULL, null=True, blank=True, related_name="+", verbose_name=_("link or form")
    )
    steps = models.TextField(_("checklist"), blank=True, validators=[MaxLengthValidator(8000)])

    def __str__(self) -> str:
        return self.name

    def clean(self) -> None:
        for name, most in (("questions", MAX_QUESTIONS), ("wordings", MAX_WORDINGS), ("steps", MAX_STEPS)):
            if len(lines(getattr(self, name))) > most:
                raise ValidationError({name: _("Write at most %d lines.") % most})
        self.planned_steps()

    def planned_steps(self) -> list[PlannedStep]:
        """The earliest first."""
        return sorted(map(_step, lines(self.steps)), key=lambda step: step.days)


def _step(line: str) -> PlannedStep:
    try:
        text, owner, days = map(str.strip, line.rsplit("|", 2))
        step = PlannedStep(text, Owner(owner.lower()), int(days))
    except ValueError:
        problem = _("“%s” should be a step, then employee, manager or HR, then a number of days, with | between them.")
        raise ValidationError({"steps": problem % line[:80]}) from None
    if not 0 < len(text) <= MAX_STEP_CHARACTERS or abs(step.days) > MAX_DAYS:
        problem = _("“%(line)s” needs a step of 1 to %(characters)d characters, due within %(days)d days.")
        limits = {"line": line[:80], "characters": MAX_STEP_CHARACTERS, "days": MAX_DAYS}
        raise ValidationError({"steps": problem % limits})
    return step


class Checklist(models.Model):
    """An employee's own copy of a guide's steps. Nobody else sees it until they share it."""

    id = models.UUIDField(primary_key=True, default=uuid.uuid4)
    employee = models.ForeignKey(Employee, models.CASCADE, related_name="checklists")
    name = models.CharField(max_length=100)
    # The manager whom they chose to tell. A later manager is not told by taking over.
    manager = models.ForeignKey(Employee, models.SET_NULL, null=True, blank=True, related_name="+")
    is_shared_with_hr = models.BooleanField(default=False)
    # The turn that started it. Its audit entries carry this, so that the trail hides who it was, as it hides an asker.
    run_id = models.UUIDField(null=True, blank=True)
    last_due_on = models.DateField()
    created_at = models.DateTimeField(default=timezone.now)

    class Meta:
        ordering = ["-created_at"]

    def __str__(self) -> str:
        # The audit trail stores this, so it names neither the person nor the event.
        return "Checklist"

    @property
    def url(self) -> str:
        return reverse("checklist", args=[self.pk])


class ChecklistStep(models.Model):
    checklist = models.ForeignKey(Checklist, models.CASCADE, related_name="steps")
    text = models.CharField(max_length=MAX_STEP_CHARACTERS)
    owner = models.CharField(max_length=10, choices=Owner)
    due_on = models.DateField()
    done_on = models.DateField(null=True, blank=True)

    class Meta:
        ordering = ["due_on", "pk"]

    def __str__(self) -> str:
        return f"Step {self.pk}"

    @property
    def is_overdue(self) -> bool:
        return self.done_on is None and self.due_on < timezone.localdate()
