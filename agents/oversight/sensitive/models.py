from django.core.exceptions import ValidationError
from django.core.validators import MaxLengthValidator
from django.db import models
from django.utils.translation import gettext_lazy as _

from hrassist.text import words


class Matter(models.TextChoices):
    HARASSMENT = "harassment", _("Harassment and bullying")
    DISCRIMINATION = "discrimination", _("Discrimination")
    RETALIATION = "retaliation", _("Retaliation")
    VIOLENCE = "violence", _("Violence and threats")
    WHISTLEBLOWING = "whistleblowing", _("Whistleblowing")
    SELF_HARM = "self_harm", _("Self-harm")


# Stands in for a matter without a wording of its own. Not for self-harm, where advice on reporting would be wrong.
GENERAL = "general"


class Wording(models.Model):
    """What HR wants said when a matter comes up. All of it is plain text."""

    matter = models.CharField(
        _("matter"), max_length=20, choices=[(GENERAL, _("Every matter except self-harm")), *Matter.choices]
    )
    # An ISO 639-1 code; empty for the wording given in every language that has no translation.
    language = models.CharField(_("language"), max_length=2, blank=True)
    text = models.TextField(_("message"), validators=[MaxLengthValidator(2000)])
    first_contact = models.CharField(_("first contact"), max_length=200)
    second_contact = models.CharField(_("second contact"), max_length=200)
    emergency = models.CharField(_("emergency help"), max_length=500, blank=True)

    class Meta:
        ordering = ["matter", "language"]
        constraints = [
            models.UniqueConstraint(
                fields=["matter", "language"],
                name="one_wording_per_matter_and_language",
                violation_error_message=_("This matter already has a wording in this language; edit that one."),
            )
        ]

    def __str__(self) -> str:
        return f"{self.get_matter_display()} ({self.language})" if self.language else self.get_matter_display()

    def clean(self) -> None:
        first, second = (set(words.keys(contact)) for contact in self.contacts)
        if all(self.contacts) and (not first or not second or first == second):
            raise ValidationError(_("Give two different contacts, since the concern may be about one of them."))

    @property
    def contacts(self) -> list[str]:
        return [self.first_contact, self.second_contact]
