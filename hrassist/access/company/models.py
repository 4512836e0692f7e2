from django.core.validators import MaxLengthValidator
from django.db import models
from django.utils.translation import gettext_lazy as _

from hrassist.system.switches import Switch  # noqa: F401  (a model of this app)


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
