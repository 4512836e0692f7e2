from django.conf import settings
from django.db import models
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from hrassist.files.tables.conventions import Hints


class Source(models.Model):
    """A folder in which the HR system leaves its exports, or HR keeps its policies."""

    class Kind(models.TextChoices):
        EMPLOYEES = "employees", _("Employees")
        BALANCES = "balances", _("Leave balances")
        EXPENSES = "expenses", _("Expenses")
        POLICIES = "policies", _("Policy documents")

    class Interval(models.IntegerChoices):
        FIVE_MINUTES = 5, _("Every 5 minutes")
        QUARTER_HOUR = 15, _("Every 15 minutes")
        HOUR = 60, _("Every hour")
        SIX_HOURS = 360, _("Every 6 hours")
        DAY = 1440, _("Every day")

    name = models.CharField(_("name"), max_length=100, unique=True)
    kind = models.CharField(_("the files hold"), max_length=10, choices=Kind, default=Kind.EMPLOYEES)
    # One of settings.SYNC_ROOTS. It is checked again at each use, so the operator can withdraw it.
    root = models.CharField(_("location"), max_length=500)
    folder = models.CharField(_("folder"), max_length=300, blank=True)
    pattern = models.CharField(_("file names"), max_length=100, default="*.csv")
    interval_minutes = models.PositiveIntegerField(_("look for files"), choices=Interval, default=Interval.HOUR)
    lists_everyone = models.BooleanField(_("each file lists everyone"), default=False)
    currency = models.CharField(_("currency"), max_length=3, blank=True)
    date_order = models.CharField(
        _("dates"), max_length=3, blank=True, choices=[("dmy", _("Day first")), ("mdy", _("Month first"))]
    )
    decimal_mark = models.CharField(
        _("numbers"), max_length=1, blank=True, choices=[(".", "1,234.50"), (",", "1.234,50")]
    )
    paused = models.BooleanField(_("paused"), default=False)

    due_at = models.DateTimeField(default=timezone.now)
    checked_at = models.DateTimeField(_("last checked"), null=True, blank=True)
    # What the last check found when it read nothing, and why it failed if it did.
    note = models.TextField(blank=True)
    failure = models.TextField(blank=True)
    # Who the last imported file listed, so that the same content delivered again can confirm their records.
    listed_ids = models.JSONField(default=list, blank=True)
    listed_fields = models.JSONField(default=list, db_default=[], blank=True)

    class Meta:
        verbose_name = _("sync source")
        constraints = [
            models.UniqueConstraint(
                fields=["lists_everyone"], condition=models.Q(lists_everyone=True), name="one_full_list"
            )
        ]

    def __str__(self) -> str:
        return self.name

    @property
    def location(self) -> str:
        return f"{self.root}/{self.folder}".rstrip("/")

    @property
    def is_whole_folder(self) -> bool:
        return self.kind in settings.SYNC_FOLDERS

    @property
    def hints(self) -> Hints:
        return Hints(self.currency, self.date_order, self.decimal_mark)


class Result(models.Model):
    """What became of one delivery of a file, or of a check that failed. The file itself is never kept."""

    class Outcome(models.TextChoices):
        IMPORTED = "imported", _("Imported")
        SAME = "same", _("Same as before")
        REFUSED = "refused", _("Refused")
        FAILED = "failed", _("Failed")
        WAITING = "waiting", _("Waiting for HR")
        APPROVED = "approved", _("Approved, about to be imported")
        REJECTED = "rejected", _("Rejected")
        SUPERSEDED = "superseded", _("Superseded")

    source = models.ForeignKey(Source, models.CASCADE, related_name="results")
    at = models.DateTimeField(_("when"), default=timezone.now)
    outcome = models.CharField(_("outcome"), max_length=10, choices=Outcome)
    file = models.CharField(_("file"), max_length=1024, blank=True)
    modified_at = models.DateTimeField(null=True, blank=True)
    # Of the file's name, size and time, and of its content. Without a stamp, the file is read again.
    stamp = models.CharField(max_length=64, blank=True)
    digest = models.CharField(max_length=64, blank=True)
    summary = models.TextField(_("result"))
    notices = models.JSONField(default=list, blank=True)
    # Why the file was held for HR.
    holds = models.JSONField(default=list, db_default=[], blank=True)
    # For a whole folder: the holds to which HR has said no, now or before. They are not asked again.
    declined = models.JSONField(default=list, db_default=[], blank=True)
    # Who goes and why, by employee id.
    leavers = models.JSONField(default=dict, blank=True)
    decided_by = models.ForeignKey(settings.AUTH_USER_MODEL, models.SET_NULL, null=True, blank=True, related_name="+")

    class Meta:
        verbose_name = _("sync result")

    def __str__(self) -> str:
        return self.file or self.source.name
