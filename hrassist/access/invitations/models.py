from django.conf import settings
from django.db import models
from django.utils.translation import gettext_lazy as _

from hrassist.employees.models import Employee


class Invitation(models.Model):
    """A person's latest invitation. They get an account only when they accept it."""

    employee = models.OneToOneField(Employee, models.CASCADE, related_name="invitation")
    # Empty for a printed code.
    sent_to = models.CharField(max_length=254, blank=True)
    # Of the link's secret or the code. Empty once used, and when the email only points to single sign-on.
    digest = models.CharField(max_length=64, blank=True, db_index=True)
    # Finds its email in the outbox, to tell whether that was refused.
    mail_key = models.CharField(max_length=64, blank=True, db_default="")
    issued_by = models.ForeignKey(settings.AUTH_USER_MODEL, models.SET_NULL, null=True, related_name="+")
    issued_at = models.DateTimeField()
    expires_at = models.DateTimeField()

    def __str__(self) -> str:
        return f"Invitation {self.pk}"


class Invitee(Employee):
    """Employees as the roll-out page lists them."""

    class Meta:
        proxy = True
        verbose_name = _("invitation")
