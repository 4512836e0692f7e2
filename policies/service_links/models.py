from django.conf import settings
from django.core.exceptions import ValidationError
from django.core.validators import MaxLengthValidator, URLValidator
from django.db import models
from django.urls import reverse
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from hrassist.errors import Refusal
from policies.audiences import Addressed, AddressedQuerySet
from policies.service_links import questions as form_questions

# The generation that every change of a service advances.
SERVICES = "services"
MAX_WORDINGS = 30


class ServiceQuerySet(AddressedQuerySet["Service"]):
    pass


class Service(Addressed):
    """Something that an employee gets done elsewhere: through a link, or through a form that goes to HR."""

    name = models.CharField(_("name"), max_length=100)
    description = models.CharField(_("description"), max_length=500)
    other_wordings = models.TextField(_("other ways people ask"), blank=True, validators=[MaxLengthValidator(3000)])
    link = models.CharField(_("link"), max_length=2000, blank=True, validators=[URLValidator(["http", "https"])])
    questions = models.TextField(_("form fields"), blank=True, validators=[MaxLengthValidator(12_000)])

    objects = ServiceQuerySet.as_manager()

    class Meta:
        ordering = ["name", "pk"]

    def __str__(self) -> str:
        return self.name

    def clean(self) -> None:
        if bool(self.link) == bool(self.questions.strip()):
            raise ValidationError(_("Give either a link or the fields of a form."))
        if len(self.phrases) - 1 > MAX_WORDINGS:
            raise ValidationError({"other_wordings": _("List at most %d ways of asking.") % MAX_WORDINGS})
        try:
            form_questions.parse(self.questions)
        except Refusal as refusal:
            raise ValidationError({"questions": str(refusal)}) from None

    @property
    def phrases(self) -> list[str]:
        return [self.name, *filter(None, map(str.strip, self.other_wordings.splitlines()))]

    @property
    def url(self) -> str:
        return self.link or reverse("service-form", args=[self.pk])


class Submission(models.Model):
    """A form that someone sent. It copies the name and the labels, so it reads the same after the service changes."""

    class Status(models.TextChoices):
        OPEN = "open", _("Open")
        DONE = "done", _("Done")

    service = models.ForeignKey(Service, models.SET_NULL, null=True, related_name="submissions")
    service_name = models.CharField(_("service"), max_length=100)
    sender = models.ForeignKey(settings.AUTH_USER_MODEL, models.PROTECT, related_name="submissions")
    # Pairs of label and answer.
    answers = models.JSONField(default=list)
    status = models.CharField(_("status"), max_length=4, choices=Status, default=Status.OPEN)
    created_at = models.DateTimeField(_("sent"), default=timezone.now)

    class Meta:
        verbose_name = _("sent form")
        ordering = ["-created_at", "-pk"]

    def __str__(self) -> str:
        return self.service_name
