from django.contrib import admin, messages
from django.db.models import QuerySet, Sum
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.urls import reverse
from django.utils.html import format_html
from django.utils.translation import gettext_lazy as _

from hrassist.expenses.models import Expense, ExpenseImport
from hrassist.intake.expenses import undoing
from hrassist.intake.imports.models import Kind
from hrassist.intake.previews.pages import ImportPages
from hrassist.system.admin.base import HrAdmin, View, actor, badge, figure, viewer
from hrassist.system.admin.filters import choice_filter, date_filters

IMPORT_INTRODUCTION = _(
    "Upload a card statement or an export from your expense tool. Each row needs an employee, a date and an amount."
    " Rows that were imported before are not added again, and corrected ones are replaced."
)


@admin.register(Expense)
class ExpenseAdmin(HrAdmin):
    heading = _("Expenses")
    introduction = _("Expenses as they were imported. To correct one, import its file again, or undo that import.")
    empty_text = _("There are no expenses yet. Import a card statement or an export from your expense tool.")
    list_button = (_("Import expenses"), "import")
    is_scoped = True
    company_wide_routes = ImportPages.ROUTE_NAMES

    list_display = ["person", "date", "merchant", "category", "total"]
    list_display_links = None
    list_filter = [
        choice_filter("category", _("Category")),
        choice_filter("currency", _("Currency")),
        *date_filters("date"),
    ]
    search_fields = ["employee__name", "=employee__employee_id", "merchant", "category"]
    search_help_text = _("Employee, merchant or category")
    ordering = ["-date"]

    def get_queryset(self, request: HttpRequest) -> QuerySet[Expense]:
        return Expense.objects.filter(viewer(request).looks_after("employee__")).select_related("employee")

    def routes(self) -> list[tuple[str, View, str]]:
        return ImportPages(self, Kind.EXPENSES, _("Import expenses"), IMPORT_INTRODUCTION).routes()

    @admin.display(description=_("Employee"), ordering="employee__name")
    def person(self, expense: Expense) -> str:
        link = reverse("admin:employees_employee_change", args=[expense.employee_id])
        return format_html('<a class="hr-link" href="{}">{}</a>', link, expense.employee.name)

    @admin.display(description=_("Amount"), ordering="amount")
    def total(self, expense: Expense) -> str:
        return f"{figure(expense.amount, 2)} {expense.currency}"


@admin.register(ExpenseImport)
class ExpenseImportAdmin(HrAdmin):
    heading = _("Expense imports")
    introduction = _("Each file that changed the expenses. Open one to undo it.")
    empty_text = _("No expenses have been imported yet.")

    list_display = ["filename", "state", "imported_at", "added", "replaced"]
    search_fields = ["filename"]
    search_help_text = _("File name")
    ordering = ["-pk"]

    def get_queryset(self, request: HttpRequest) -> QuerySet[ExpenseImport]:
        return ExpenseImport.objects.defer("repeated")

    @admin.display(description=_("Status"), ordering="undone_at")
    def state(self, source: ExpenseImport) -> str:
        return badge(_("Undone")) if source.undone_at else badge(_("Imported"), "good")

    def detail(self, request: HttpRequest, source: ExpenseImport) -> HttpResponse:
        if "undo" in request.POST:
            messages.success(request, undoing.undo(source.pk, actor=actor(request)))
            return redirect(self.url("changelist"))
        facts = [
            (_("Status"), self.state(source)),
            (_("Imported"), source.imported_at),
            (_("Added"), f"{source.added:,}"),
            (_("Replaced or removed"), f"{source.replaced:,}"),
        ]
        sums = source.expenses.values_list("currency").annotate(Sum("amount")).order_by("currency")
        totals = [(currency, figure(round(total, 3), 2)) for currency, total in sums]
        can_undo = not source.undone_at and actor(request).is_hr
        return self.page(request, "expense_import", source.filename, facts=facts, totals=totals, can_undo=can_undo)
