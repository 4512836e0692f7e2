from decimal import Decimal

from django.conf import settings
from django.db import models
from django.db.models import F, Q
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from hrassist.employees.access import Level, Viewer
from hrassist.employees.models import Column, Employee
from hrassist.text import numbers

MAX_COMMENT = 500
# The imported balance has deducted more or less than it should.
UNSETTLED = Q(status="approved") & ~Q(deducted=F("amount")) | ~Q(status="approved") & ~Q(deducted=0)


class LeaveRequestQuerySet(models.QuerySet["LeaveRequest"]):
    def visible_to(self, viewer: Viewer) -> "LeaveRequestQuerySet":
        """The person, the managers above them and HR, as for balances."""
        return self.filter(employee__in=Employee.objects.on_file_for(viewer, Level.TEAM))

    def live(self) -> "LeaveRequestQuerySet":
        return self.filter(status__in=[LeaveRequest.Status.PENDING, LeaveRequest.Status.APPROVED])

    def unanswered(self) -> "LeaveRequestQuerySet":
        return self.filter(status=LeaveRequest.Status.PENDING).exclude(employee__state=Employee.State.LEFT)

    def waiting_for(self, viewer: Viewer) -> "LeaveRequestQuerySet":
        asked = Q(approver=viewer.employee) if viewer.employee else Q(pk__in=[])
        if viewer.is_reviewer:
            asked |= Q(approver=None) & viewer.looks_after("employee__")
        return self.visible_to(viewer).unanswered().filter(asked).exclude(employee__user=viewer.user)


class LeaveRequest(models.Model):
    class Status(models.TextChoices):
        PENDING = "pending", _("Pending")
        APPROVED = "approved", _("Approved")
        DECLINED = "declined", _("Declined")
        CANCELLED = "cancelled", _("Cancelled")
        REPLACED = "replaced", _("Changed")

    employee = models.ForeignKey(Employee, models.CASCADE, related_name="leave_requests")
    leave_type = models.ForeignKey(Column, models.PROTECT, related_name="leave_requests")
    status = models.CharField(_("status"), max_length=10, choices=Status, default=Status.PENDING)
    first_day = models.DateField(_("first day"))
    last_day = models.DateField(_("last day"))
    amount = models.DecimalField(_("amount"), max_digits=12, decimal_places=5)
    unit = models.CharField(_("unit"), max_length=10, choices=Column.Unit, default=Column.Unit.DAYS)
    key = models.CharField(max_length=200)
    # The approved leave that this changes. It stands until this is approved.
    replaces = models.ForeignKey("self", models.SET_NULL, null=True, blank=True, related_name="changes")
    created_at = models.DateTimeField(_("requested"), default=timezone.now)

    # Null is HR.
    approver = models.ForeignKey(Employee, models.SET_NULL, null=True, blank=True, related_name="leave_to_decide")
    asked_at = models.DateTimeField(default=timezone.now)
    chased_at = models.DateTimeField(null=True, blank=True)
    decided_by = models.ForeignKey(settings.AUTH_USER_MODEL, models.SET_NULL, null=True, blank=True, related_name="+")
    decided_at = models.DateTimeField(null=True, blank=True)
    comment = models.CharField(_("comment"), max_length=MAX_COMMENT, blank=True)
    # Someone else decided or cancelled it, and the employee has not opened their leave page since.
    is_news = models.BooleanField(default=False)

    # How much of this request the imported balance has already taken off.
    deducted = models.DecimalField(max_digits=12, decimal_places=5, default=Decimal(0))
    # An import changed the balance by an amount that left `deducted` open to doubt.
    needs_check = models.BooleanField(default=False)

    objects = LeaveRequestQuerySet.as_manager()

    class Meta:
        verbose_name = _("leave request")
        ordering = ["first_day", "pk"]
        indexes = [models.Index(fields=["status", "last_day"])]
        constraints = [
            models.UniqueConstraint(fields=["employee", "key"], name="one_leave_request_per_key"),
            models.CheckConstraint(condition=Q(first_day__lte=F("last_day"), amount__gt=0), name="leave_has_length"),
        ]

    def __str__(self) -> str:
        first, last = self.first_day, self.last_day
        if first == last:
            return numbers.day(first)
        if first.year != last.year:
            return f"{numbers.day(first)} to {numbers.day(last)}"
        return f"{first.day}{'' if first.month == last.month else f' {first:%B}'} to {numbers.day(last)}"

    @property
    def length(self) -> str:
        return numbers.quantity(self.amount, self.unit)

    @property
    def due(self) -> Decimal:
        """What the system of record should deduct for it."""
        return self.amount if self.status == self.Status.APPROVED else Decimal(0)

    @property
    def outstanding(self) -> Decimal:
        """What the imported balance has yet to take off. Negative for cancelled leave that it has yet to give back."""
        return self.due - self.deducted


class LeaveDay(models.Model):
    class Part(models.TextChoices):
        FULL = "full", _("whole day")
        AM = "am", _("morning")
        PM = "pm", _("afternoon")
        HOURS = "hours", _("part of the day")

    request = models.ForeignKey(LeaveRequest, models.CASCADE, related_name="days")
    date = models.DateField(db_index=True)
    part = models.CharField(max_length=5, choices=Part, default=Part.FULL)
    amount = models.DecimalField(max_digits=12, decimal_places=5)

    class Meta:
        ordering = ["date"]
        constraints = [models.UniqueConstraint(fields=["request", "date"], name="one_leave_day_per_date")]

    def __str__(self) -> str:
        return numbers.day(self.date)

    @property
    def length(self) -> str:
        return numbers.quantity(self.amount, self.request.unit)
