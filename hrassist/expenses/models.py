from django.db import models
from django.utils.translation import gettext_lazy as _

from hrassist.employees.access import Level, Viewer
from hrassist.employees.models import Employee


class ExpenseQuerySet(models.QuerySet["Expense"]):
    def visible_to(self, viewer: Viewer) -> "ExpenseQuerySet":
        return self.filter(employee__in=Employee.objects.visible_to(viewer, Level.TEAM))

    def on_file_for(self, viewer: Viewer) -> "ExpenseQuerySet":
        """For the admin, where HR also sees the expenses of people who have left."""
        return self.filter(employee__in=Employee.objects.on_file_for(viewer, Level.TEAM))


class Expense(models.Model):
    employee = models.ForeignKey(Employee, models.CASCADE, related_name="expenses")
    date = models.DateField(_("date"))
    merchant = models.CharField(_("merchant"), max_length=200, blank=True)
    category = models.CharField(_("category"), max_length=200, blank=True)
    amount = models.DecimalField(_("amount"), max_digits=15, decimal_places=3)
    currency = models.CharField(_("currency"), max_length=3)
    # Of the row's values and its number among identical rows, so that a second import adds nothing.
    fingerprint = models.CharField(max_length=32, unique=True)

    objects = ExpenseQuerySet.as_manager()

    class Meta:
        # Each holds every column that its totals read, so that a million rows are added without visiting the table.
        indexes = [
            models.Index(fields=["employee", "currency", "date", "amount", "category", "merchant"], name="spent_by"),
            models.Index(fields=["currency", "category", "date", "amount"], name="spent_on"),
            models.Index(fields=["merchant", "currency", "date", "amount"], name="spent_at"),
        ]

    def __str__(self) -> str:
        return f"{self.merchant}, {self.date}"
