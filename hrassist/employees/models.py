from django.conf import settings
from django.core.serializers.json import DjangoJSONEncoder
from django.db import models
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from hrassist.employees.access import Level, Viewer


class EmployeeQuerySet(models.QuerySet["Employee"]):
    def visible_to(self, viewer: Viewer, level: Level) -> "EmployeeQuerySet":
        """The people who work here, on leave or not, whose data of this level the viewer may see."""
        return self.on_file_for(viewer, level).exclude(state=Employee.State.LEFT)

    def on_file_for(self, viewer: Viewer, level: Level) -> "EmployeeQuerySet":
        """As `visible_to`, and for HR also those who have left. For the admin and exports, never for answers."""
        return self.filter(viewer.may_see(level))


class Employee(models.Model):
    """A person's record as last imported. An empty text or a null is a value that the file did not give."""

    class PayPeriod(models.TextChoices):
        HOUR = "hour", _("an hour")
        DAY = "day", _("a day")
        WEEK = "week", _("a week")
        FORTNIGHT = "fortnight", _("every two weeks")
        HALF_MONTH = "half_month", _("twice a month")
        MONTH = "month", _("a month")
        YEAR = "year", _("a year")

    class State(models.TextChoices):
        ACTIVE = "active", _("active")
        ON_LEAVE = "on_leave", _("on leave")
        LEFT = "left", _("left")

    employee_id = models.CharField(_("employee id"), max_length=64, unique=True)
    user = models.OneToOneField(settings.AUTH_USER_MODEL, models.SET_NULL, null=True, blank=True)
    name = models.CharField(_("name"), max_length=200)
    email = models.CharField(_("work email"), max_length=254, blank=True)
    position = models.CharField(_("position"), max_length=200, blank=True)
    unit = models.CharField(_("unit"), max_length=200, blank=True)
    location = models.CharField(_("location"), max_length=200, blank=True)
    time_zone = models.CharField(_("time zone"), max_length=64, blank=True)
    manager = models.ForeignKey("self", models.SET_NULL, null=True, blank=True, related_name="reports")
    # What the file said when it matched nobody, or several people. It is shown, and grants no access.
    unlinked_manager = models.CharField(_("manager not found"), max_length=254, blank=True)
    status = models.CharField(_("employment status"), max_length=100, blank=True)
    # Never directory data: colleagues must not learn who is on leave.
    state = models.CharField(_("state"), max_length=8, choices=State, default=State.ACTIVE, db_default=State.ACTIVE)
    # The file's own word for the state, such as "Inactive". `StatusWord` says what it means.
    activity = models.CharField(_("status in the HR system"), max_length=100, blank=True, default="", db_default="")
    leaving_date = models.DateField(_("leaving date"), null=True, blank=True)
    grade = models.CharField(_("grade"), max_length=100, blank=True)
    hire_date = models.DateField(_("hire date"), null=True, blank=True)
    confirmation_date = models.DateField(_("end of probation"), null=True, blank=True)
    pay = models.DecimalField(_("pay"), max_digits=15, decimal_places=4, null=True, blank=True)
    pay_currency = models.CharField(_("currency"), max_length=3, blank=True)
    pay_period = models.CharField(_("pay period"), max_length=12, choices=PayPeriod, blank=True)
    # The company's own columns by `Column.key`, as text: plain decimals, ISO dates.
    extra = models.JSONField(default=dict, blank=True)
    imported_at = models.DateTimeField(_("last imported"), default=timezone.now)
    # For each field or column that the last file did not give: when one did, in ISO 8601.
    older_fields = models.JSONField(default=dict, db_default={}, blank=True)

    objects = EmployeeQuerySet.as_manager()

    class Meta:
        verbose_name = _("employee")
        # Each holds what a count or a list of one unit or location reads.
        indexes = [
            models.Index(fields=["unit", "name", "state", "imported_at"], name="employees_by_unit"),
            models.Index(fields=["location", "name", "state", "imported_at"], name="employees_by_location"),
        ]

    def __str__(self) -> str:
        return f"{self.name} ({self.employee_id})"

    @property
    def has_reports(self) -> bool:
        return self.reports.exclude(state=self.State.LEFT).exists()


class StatusWord(models.Model):
    """What a status in the company's files means. One without a state waits for HR and changes nobody's access."""

    key = models.CharField(max_length=200, unique=True)
    word = models.CharField(_("status in the file"), max_length=100)
    state = models.CharField(_("means"), max_length=8, choices=Employee.State, blank=True)

    class Meta:
        verbose_name = _("status word")

    def __str__(self) -> str:
        return self.word


class Column(models.Model):
    """A column of the company's file, so that questions can use the company's own word for it."""

    class Kind(models.TextChoices):
        STANDARD = "standard", _("standard field")
        LEAVE = "leave", _("leave balance")
        TEXT = "text", _("text")
        NUMBER = "number", _("number")
        DATE = "date", _("date")

    class Unit(models.TextChoices):
        DAYS = "days", _("days")
        HOURS = "hours", _("hours")
        WEEKS = "weeks", _("weeks")

    # For a standard field, its name on Employee; otherwise a slug that is none of those names.
    key = models.CharField(max_length=100, unique=True)
    # As people would say it: "annual leave" for the header "Annual_Leave_Balance (Days)".
    label = models.CharField(_("label"), max_length=200)
    kind = models.CharField(_("kind"), max_length=10, choices=Kind)
    unit = models.CharField(_("unit"), max_length=10, choices=Unit, blank=True)
    # Sensitive, and stored before HR was asked. HR's pages and exports show it, but no question can use it.
    is_withheld = models.BooleanField(default=False, db_default=False)
    # The keys that further headers would get, which HR has said are this same balance.
    other_keys = models.JSONField(default=list, db_default=[], blank=True)

    def __str__(self) -> str:
        return self.label


class LeaveBalance(models.Model):
    employee = models.ForeignKey(Employee, models.CASCADE, related_name="balances")
    leave_type = models.ForeignKey(Column, models.PROTECT, related_name="balances")
    amount = models.DecimalField(_("left"), max_digits=12, decimal_places=5)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["employee", "leave_type"], name="one_balance_per_type")]

    def __str__(self) -> str:
        return str(self.leave_type)


class LatestImport(models.Model):
    """The last import that changed anything, with what is needed to undo it. There is at most one."""

    file = models.CharField(_("file"), max_length=255)
    digest = models.CharField(max_length=64)
    at = models.DateTimeField(default=timezone.now)
    is_undone = models.BooleanField(default=False)
    # What it changed beside the records: columns, renamed places, and how much leave the balances included.
    earlier = models.JSONField(default=dict, encoder=DjangoJSONEncoder)

    def __str__(self) -> str:
        return self.file


class EarlierRecord(models.Model):
    """A record as it was before the latest import."""

    latest_import = models.ForeignKey(LatestImport, models.CASCADE, related_name="records")
    employee = models.OneToOneField(Employee, models.CASCADE, related_name="earlier_record")
    is_new = models.BooleanField()
    values = models.JSONField(default=dict, encoder=DjangoJSONEncoder)

    def __str__(self) -> str:
        return f"Earlier record {self.pk}"
