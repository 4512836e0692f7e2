from django.db import models
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from hrassist.employees.access import Level, Viewer
from hrassist.employees.models import Employee


class ExpenseImport(models.Model):
    """One file that changed the stored expenses."""

    filename = models.CharField(_("file"), max_length=255)
    imported_at = models.DateTimeField(_("imported"), default=timezone.now)
    undone_at = models.DateTimeField(_("undone"), null=True, blank=True)
    added = models.PositiveIntegerField(_("added"), default=0)
    replaced = models.PositiveIntegerField(_("replaced or removed"), default=0)
    # The earlier expenses that the file listed again, as [first, last] ranges of their pks. Undoing the import that
    # added them hands them to this one.
    repeated = models.JSONField(default=list)

    class Meta:
        verbose_name = _("expense import")

    def __str__(self) -> str:
        return self.filename


class Purchase(models.Model):
    date = models.DateField(_("date"))
    merchant = models.CharField(_("merchant"), max_length=200, blank=True)
    category = models.CharField(_("category"), max_length=200, blank=True)
    amount = models.DecimalField(_("amount"), max_digits=15, decimal_places=3)
    currency = models.CharField(_("currency"), max_length=3)

    class Meta:
        abstract = True

    def __str__(self) -> str:
        return f"{self.merchant}, {self.date}"


class ExpenseQuerySet(models.QuerySet["Expense"]):
    def visible_to(self, viewer: Viewer) -> "ExpenseQuerySet":
        """The expenses of those whose team data the viewer may see, and of those who have left the viewer's team."""
        people = Employee.objects.filter(viewer.may_see(Level.TEAM) | viewer.former_team())
        return self.filter(employee__in=people)


class Expense(Purchase):
    employee = models.ForeignKey(Employee, models.CASCADE, related_name="expenses")
    # Of the row's values and its number among identical rows, so that a second import adds nothing.
    fingerprint = models.CharField(max_length=32, unique=True)
    source = models.ForeignKey(ExpenseImport, models.PROTECT, null=True, related_name="expenses")

    objects = ExpenseQuerySet.as_manager()

    class Meta:
        # Each holds every column that its totals read, so that a million rows are added without visiting the table.
        indexes = [
            models.Index(fields=["employee", "currency", "date", "amount", "category", "merchant"], name="spent_by"),
            models.Index(fields=["currency", "category", "date", "amount"], name="spent_on"),
            models.Index(fields=["merchant", "currency", "date", "amount"], name="spent_at"),
        ]


class ReplacedExpense(Purchase):
    """An expense that a later file corrected or rejected, kept under its own pk in case that import is undone."""

    id = models.BigIntegerField(primary_key=True)
    employee = models.ForeignKey(Employee, models.CASCADE, related_name="+")
    fingerprint = models.CharField(max_length=32)
    source = models.ForeignKey(ExpenseImport, models.PROTECT, null=True, related_name="+")
    replaced_by = models.ForeignKey(ExpenseImport, models.PROTECT, related_name="replacements")
    # The fingerprint of the row that took its place. Empty if it was rejected.
    successor = models.CharField(max_length=32, blank=True)


# What an expense keeps when it moves between the two tables.
MOVED_FIELDS = ("id", "employee_id", "date", "merchant", "category", "amount", "currency", "fingerprint", "source_id")
