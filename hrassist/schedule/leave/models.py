from decimal import Decimal
from fractions import Fraction
from typing import NamedTuple

from django.conf import settings
from django.core.validators import MaxValueValidator, MinValueValidator
from django.db import models
from django.db.models import F, Q
from django.utils import timezone
from django.utils.dates import MONTHS
from django.utils.translation import gettext_lazy as _

from hrassist.employees.access import Level, Viewer
from hrassist.employees.models import Column, Employee
from hrassist.schedule.leave.years import Terms
from hrassist.text import numbers

MAX_COMMENT = 500
# The imported balance has deducted more or less than it should.
UNSETTLED = Q(leave_type__isnull=False) & (
    Q(status="approved") & ~Q(deducted=F("amount")) | ~Q(status="approved") & ~Q(deducted=0)
)


class NoticeRule(NamedTuple):
    """Leave of more than `over_days` working days is to be asked for so long ahead."""

    over_days: int
    length: int
    # "working days", "days" or "weeks".
    unit: str

    @property
    def period(self) -> str:
        return f"{self.length} {self.unit.removesuffix('s') if self.length == 1 else self.unit}"

    def __str__(self) -> str:
        return self.period + (f" for more than {numbers.quantity(self.over_days, 'days')}" if self.over_days else "")


class LeaveKind(models.Model):
    """What an employee can ask for. Each imported balance has one, and HR adds those that have no balance."""

    class Accrual(models.TextChoices):
        YEARLY = "yearly", _("All at the start of the leave year")
        MONTHLY = "monthly", _("A twelfth at the start of each month")

    key = models.CharField(max_length=100, unique=True)
    label = models.CharField(_("name"), max_length=200)
    balance = models.OneToOneField(Column, models.SET_NULL, null=True, blank=True, related_name="leave_kind")
    is_offered = models.BooleanField(_("employees can ask for it"), default=True)
    is_sickness = models.BooleanField(_("it is sickness: reported, and never refused"), default=False)
    is_unplanned = models.BooleanField(_("it can be asked for afterwards"), default=False)
    is_checked = models.BooleanField(_("checked by HR"), default=False)

    year_start_month = models.PositiveSmallIntegerField(
        _("the leave year starts in"), choices=MONTHS, null=True, blank=True
    )
    year_start_day = models.PositiveSmallIntegerField(
        _("on day"), default=1, validators=[MinValueValidator(1), MaxValueValidator(28)]
    )
    entitlement = models.DecimalField(
        _("entitlement"), max_digits=7, decimal_places=2, null=True, blank=True, validators=[MinValueValidator(0)]
    )
    accrual = models.CharField(_("it is added"), max_length=10, choices=Accrual, default=Accrual.YEARLY)
    carry_over_cap = models.DecimalField(
        _("carry-over cap"), max_digits=7, decimal_places=2, null=True, blank=True, validators=[MinValueValidator(0)]
    )
    carry_over_months = models.PositiveSmallIntegerField(
        _("months to use it in"), null=True, blank=True, validators=[MinValueValidator(1), MaxValueValidator(11)]
    )
    # Rows of `NoticeRule`.
    notice = models.JSONField(default=list, blank=True)

    class Meta:
        verbose_name = _("kind of leave")
        verbose_name_plural = _("kinds of leave")
        ordering = ["pk"]

    def __str__(self) -> str:
        return self.label

    @property
    def unit(self) -> str:
        return (self.balance.unit if self.balance else "") or Column.Unit.DAYS.value

    @property
    def notice_rules(self) -> list[NoticeRule]:
        return sorted(NoticeRule(*row) for row in self.notice)

    @property
    def terms(self) -> Terms | None:
        if self.year_start_month is None:
            return None
        return Terms(
            (self.year_start_month, self.year_start_day),
            None if self.entitlement is None else Fraction(self.entitlement),
            self.accrual == self.Accrual.MONTHLY,
            None if self.carry_over_cap is None else Fraction(self.carry_over_cap),
            self.carry_over_months,
        )

    def described(self) -> list[str]:
        """The terms, each in a few words."""
        if self.year_start_month is None:
            return []
        parts = [_("from %(day)d %(month)s") % {"day": self.year_start_day, "month": MONTHS[self.year_start_month]}]
        if self.entitlement is not None:
            wording = _("%s a year, added monthly") if self.accrual == self.Accrual.MONTHLY else _("%s a year")
            parts.append(wording % numbers.quantity(self.entitlement, self.unit))
        if self.carry_over_cap == 0:
            parts.append(str(_("nothing carried over")))
        elif self.carry_over_cap is not None:
            parts.append(_("up to %s carried over") % numbers.quantity(self.carry_over_cap, self.unit))
        if self.carry_over_months:
            parts.append(_("to use within %s") % numbers.quantity(self.carry_over_months, "months"))
        return parts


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
    kind = models.ForeignKey(LeaveKind, models.PROTECT, related_name="requests")
    # The balance that it is charged to, if its kind had one.
    leave_type = models.ForeignKey(Column, models.PROTECT, null=True, blank=True, related_name="leave_requests")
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
    # Sickness, which counts as approved without anyone's decision.
    is_reported = models.BooleanField(default=False)
    cancelled_by = models.ForeignKey(settings.AUTH_USER_MODEL, models.SET_NULL, null=True, blank=True, related_name="+")
    cancelled_at = models.DateTimeField(null=True, blank=True)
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
    def balance_key(self) -> str:
        return self.leave_type.key if self.leave_type else ""

    @property
    def status_label(self) -> str:
        return (
            str(_("Reported"))
            if self.is_reported and self.status == self.Status.APPROVED
            else self.get_status_display()
        )

    @property
    def due(self) -> Decimal:
        """What the system of record should deduct for it."""
        return self.amount if self.status == self.Status.APPROVED and self.leave_type_id else Decimal(0)

    @property
    def outstanding(self) -> Decimal:
        """What the imported balance has yet to take off. Negative for cancelled leave that it has yet to give back."""
        return self.due - self.deducted

    @property
    def in_later_years(self) -> Decimal:
        """The part that falls after the current leave year, and that the imported balance has not taken off."""
        terms = self.kind.terms
        if terms is None or self.status not in (self.Status.PENDING, self.Status.APPROVED):
            return Decimal(0)
        last = terms.year_of(timezone.localdate())[1]
        later = sum((day.amount for day in self.days.all() if day.date > last), Decimal(0))
        return min(later, self.amount - self.deducted)

    @property
    def outstanding_this_year(self) -> Decimal:
        return self.outstanding - (self.in_later_years if self.due else 0)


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
