import secrets

from django.conf import settings
from django.core.validators import MaxLengthValidator
from django.db import models
from django.urls import reverse
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from hrassist.employees.access import Viewer

MAX_COMMENT = 500
# Without I, L, O and U, which are misread. Twenty of these hold 100 random bits.
CODE_ALPHABET, CODE_LENGTH = "0123456789ABCDEFGHJKMNPQRSTVWXYZ", 20


def new_code() -> str:
    return "".join(secrets.choice(CODE_ALPHABET) for _place in range(CODE_LENGTH))


class LetterKind(models.TextChoices):
    EMPLOYMENT = "employment", _("Proof of employment")
    PAY = "pay", _("Proof of employment and pay")
    TRAVEL = "travel", _("Travel or visa letter")


class Letterhead(models.Model):
    """There is at most one row."""

    class Paper(models.TextChoices):
        A4 = "a4", _("A4")
        US_LETTER = "us-letter", _("US Letter")

    company = models.CharField(_("company’s legal name"), max_length=100, blank=True)
    address = models.TextField(_("address and contact"), blank=True, validators=[MaxLengthValidator(400)])
    signatory = models.TextField(_("signed by"), default="Human Resources", validators=[MaxLengthValidator(200)])
    paper = models.CharField(_("paper"), max_length=10, choices=Paper, default=Paper.A4)
    # A PNG that `printing.as_logo` made.
    logo = models.BinaryField(default=b"")

    class Meta:
        constraints = [models.CheckConstraint(condition=models.Q(id=1), name="one_letterhead")]

    def __str__(self) -> str:
        return str(_("Letterhead"))

    @classmethod
    def current(cls) -> "Letterhead":
        return cls.objects.first() or cls(pk=1)


class Template(models.Model):
    """HR's wording of one kind of letter. A kind without a row has the wording in `templating.DEFAULTS`."""

    kind = models.CharField(max_length=12, choices=LetterKind, primary_key=True)
    title = models.CharField(_("heading"), max_length=100)
    body = models.TextField(_("text"), validators=[MaxLengthValidator(4000)])
    needs_approval = models.BooleanField(_("HR approves each letter"), default=True)

    class Meta:
        verbose_name = _("letter template")

    def __str__(self) -> str:
        return str(self.get_kind_display())


class LetterQuerySet(models.QuerySet["Letter"]):
    def visible_to(self, viewer: Viewer) -> "LetterQuerySet":
        """Their own, and for HR those of the people whom it covers. Managers see none."""
        return self.filter(models.Q(employee__user=viewer.user) | viewer.looks_after("employee__"))

    def waiting_for(self, viewer: Viewer) -> "LetterQuerySet":
        """Nobody approves their own."""
        covered = self.filter(viewer.looks_after("employee__"), status=Letter.Status.PENDING)
        return covered.exclude(employee__user=viewer.user)


class Letter(models.Model):
    class Status(models.TextChoices):
        PENDING = "pending", _("Waiting for HR")
        ISSUED = "issued", _("Issued")
        DECLINED = "declined", _("Declined")
        WITHDRAWN = "withdrawn", _("Withdrawn")

    employee = models.ForeignKey("employees.Employee", models.CASCADE, related_name="letters")
    kind = models.CharField(_("letter"), max_length=12, choices=LetterKind)
    # A `drafting.Particulars`.
    particulars = models.JSONField(default=dict)
    # A `printing.Text`. Once the letter is issued, later changes to the record or the template leave it alone.
    text = models.JSONField(default=dict)
    status = models.CharField(_("status"), max_length=10, choices=Status, default=Status.PENDING)
    # It is shown, and works, only while the letter is issued.
    code = models.CharField(max_length=CODE_LENGTH, unique=True, default=new_code, editable=False)
    created_at = models.DateTimeField(_("requested"), default=timezone.now)
    issued_on = models.DateField(_("issued"), null=True, blank=True)
    decided_by = models.ForeignKey(settings.AUTH_USER_MODEL, models.SET_NULL, null=True, blank=True, related_name="+")
    comment = models.CharField(max_length=MAX_COMMENT, blank=True)

    objects = LetterQuerySet.as_manager()

    class Meta:
        ordering = ["-created_at", "-pk"]
        indexes = [models.Index(fields=["status"], name="letters_by_status")]

    def __str__(self) -> str:
        return str(self.get_kind_display())

    @property
    def url(self) -> str:
        return reverse("letter", args=[self.pk])

    @property
    def printed_code(self) -> str:
        return "-".join(self.code[start : start + 4] for start in range(0, CODE_LENGTH, 4))
