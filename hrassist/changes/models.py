import uuid

from django.conf import settings
from django.core.serializers.json import DjangoJSONEncoder
from django.db import models
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from hrassist.employees.access import Viewer
from hrassist.employees.models import Employee
from hrassist.schedule.leave.models import LeaveRequest

MAX_VALUE = 300
MAX_COMMENT = 500


class Detail(models.Model):
    """Something that employees can ask to have changed. The standard ones have no row until HR edits them."""

    key = models.CharField(max_length=100, primary_key=True)
    label = models.CharField(_("name"), max_length=60)
    is_offered = models.BooleanField(default=True)
    # The `Column.key` under which imports bring it back, if HR has chosen one.
    column = models.CharField(max_length=100, blank=True)

    def __str__(self) -> str:
        return self.label


class ChangeQuerySet(models.QuerySet["Change"]):
    def looked_after_by(self, viewer: Viewer) -> "ChangeQuerySet":
        return self.filter(viewer.looks_after("employee__"))

    def pending(self) -> "ChangeQuerySet":
        """Asked for or approved, and not yet in the records."""
        return self.filter(status__in=[Change.Status.WAITING, Change.Status.APPROVED])


class Change(models.Model):
    """An employee's request to change one detail. It never writes to the record: only an import does."""

    class Status(models.TextChoices):
        WAITING = "waiting", _("Waiting for HR")
        APPROVED = "approved", _("Approved, pending in the HR system")
        CONFIRMED = "confirmed", _("Confirmed")
        DECLINED = "declined", _("Declined")
        WITHDRAWN = "withdrawn", _("Withdrawn")
        REPLACED = "replaced", _("Replaced by a later change")

    employee = models.ForeignKey(Employee, models.CASCADE, related_name="changes_of_details")
    # The key and the name of a `Detail`.
    detail = models.CharField(max_length=100)
    label = models.CharField(_("detail"), max_length=60)
    value = models.CharField(_("new value"), max_length=MAX_VALUE)
    status = models.CharField(_("status"), max_length=10, choices=Status, default=Status.WAITING, db_index=True)
    created_at = models.DateTimeField(_("asked"), default=timezone.now)
    decided_by = models.ForeignKey(settings.AUTH_USER_MODEL, models.SET_NULL, null=True, blank=True, related_name="+")
    decided_at = models.DateTimeField(null=True, blank=True)
    comment = models.CharField(_("comment"), max_length=MAX_COMMENT, blank=True)
    exported_at = models.DateTimeField(_("exported"), null=True, blank=True)
    # When an import confirmed it. Null if HR did so by hand.
    imported_at = models.DateTimeField(null=True, blank=True)

    objects = ChangeQuerySet.as_manager()

    class Meta:
        verbose_name = _("change of details")
        verbose_name_plural = _("changes of details")
        ordering = ["-created_at", "-pk"]

    def __str__(self) -> str:
        return self.label


class Delivery(models.Model):
    """An event that the webhook's receiver has not accepted yet. It is deleted once it has."""

    # The same on every attempt, so that the receiver can count the event once.
    event_id = models.UUIDField(default=uuid.uuid4, unique=True)
    event = models.CharField(_("event"), max_length=40)
    employee = models.ForeignKey(Employee, models.CASCADE, related_name="+")
    # What it is about, so that it is deleted with that.
    change = models.ForeignKey(Change, models.CASCADE, null=True, blank=True, related_name="+")
    leave = models.ForeignKey(LeaveRequest, models.CASCADE, null=True, blank=True, related_name="+")
    data = models.JSONField(default=dict, encoder=DjangoJSONEncoder)
    created_at = models.DateTimeField(_("queued"), default=timezone.now)
    attempts = models.PositiveSmallIntegerField(_("attempts"), default=0)
    # Null once it has been given up, and waits for HR.
    due_at = models.DateTimeField(null=True, default=timezone.now)
    problem = models.CharField(_("problem"), max_length=200, blank=True)

    class Meta:
        verbose_name = _("webhook delivery")
        verbose_name_plural = _("webhook deliveries")
        ordering = ["pk"]

    def __str__(self) -> str:
        return self.event
