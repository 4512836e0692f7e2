from enum import StrEnum
from typing import NamedTuple

from django.core.exceptions import ValidationError
from django.core.validators import MaxLengthValidator, URLValidator
from django.db import models
from django.utils.translation import gettext_lazy as _
from django_stubs_ext import StrOrPromise


class Feature(StrEnum):
    MEETINGS = "meetings"
    LEAVE = "leave"
    SPENDING = "spending"
    PAY = "pay"


class Switchable(NamedTuple):
    """A feature as the page of switches describes it."""

    label: StrOrPromise
    covers: StrOrPromise


# `switches.declare` adds to these.
FEATURES: dict[str, Switchable] = {
    Feature.MEETINGS: Switchable(
        _("Meetings"), _("Finding times, and booking, listing, moving and cancelling meetings.")
    ),
    Feature.LEAVE: Switchable(
        _("Leave requests"),
        _(
            "Requesting, changing and cancelling leave, and who is off. When it is off, balances are still answered"
            " and managers can still decide the requests that are waiting."
        ),
    ),
    Feature.SPENDING: Switchable(
        _("Spending"), _("Totals and lists of imported expenses. Questions about the expenses policy are unaffected.")
    ),
    Feature.PAY: Switchable(
        _("Pay answers"),
        _(
            "Anyone’s pay in chat, and every comparison, total and sum that draws on it. Off applies to HR too."
            " Questions about the pay policy are unaffected."
        ),
    ),
}


class Switch(models.Model):
    """A feature with no row is on. The wording stays when it is switched on again."""

    feature = models.CharField(_("feature"), max_length=20, primary_key=True)
    is_on = models.BooleanField(_("switched on"), default=True)
    message = models.TextField(_("message when off"), blank=True, validators=[MaxLengthValidator(500)])
    link = models.CharField(
        _("link when off"), max_length=2000, blank=True, validators=[URLValidator(["http", "https"])]
    )

    class Meta:
        verbose_name_plural = _("switches")

    def __str__(self) -> str:
        return str(FEATURES[self.feature].label) if self.feature in FEATURES else self.feature

    def clean(self) -> None:
        if self.feature not in FEATURES:
            raise ValidationError(_("There is no such switch."))
        if not self.is_on and not self.message.strip():
            raise ValidationError({"message": _("Tell employees where to go instead.")})


class Profile(models.Model):
    """The company's own settings. There is at most one row."""

    name = models.CharField(_("company name"), max_length=100, blank=True)
    privacy_notice = models.TextField(_("privacy notice"), blank=True, validators=[MaxLengthValidator(20_000)])
    is_paused = models.BooleanField(_("pause the assistant"), default=False)
    pause_message = models.CharField(_("message while paused"), max_length=500, blank=True)
    # Anyone who matches one entry is in the pilot. The lists hold the values as the records spell them.
    is_pilot = models.BooleanField(_("pilot group only"), default=False)
    pilot_locations = models.JSONField(_("pilot locations"), default=list, blank=True)
    pilot_units = models.JSONField(_("pilot units"), default=list, blank=True)
    pilot_people = models.ManyToManyField("employees.Employee", blank=True, related_name="+")

    class Meta:
        verbose_name = _("company settings")
        constraints = [models.CheckConstraint(condition=models.Q(id=1), name="one_company_profile")]

    def __str__(self) -> str:
        return self.name or str(_("the company"))
