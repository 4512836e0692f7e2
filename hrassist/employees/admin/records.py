from typing import Any

from django.contrib import admin, messages
from django.db.models import QuerySet
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.template.response import TemplateResponse
from django.utils.html import format_html
from django.utils.translation import gettext_lazy as _
from django.views.decorators.http import require_POST

from hrassist.access import lifecycle
from hrassist.accounts.admin import PeopleAdmin, role_badges, sign_in_badge
from hrassist.accounts.models import Role
from hrassist.employees.admin.statuses import state_badge
from hrassist.employees.admin.upload import file_routes
from hrassist.employees.models import Column, Employee
from hrassist.employees.status_words import MARKED, MISSING
from hrassist.errors import Refusal
from hrassist.intake.employees import undo
from hrassist.intake.previews.pages import ImportPages
from hrassist.system.admin.base import View, actor, figure, viewer
from hrassist.system.admin.filters import choice_filter

RECORD_FIELDS = [
    "employee_id",
    "position",
    "unit",
    "email",
    "location",
    "time_zone",
    "status",
    "grade",
    "hire_date",
    "confirmation_date",
    "activity",
    "leaving_date",
]


@admin.register(Employee)
class EmployeeAdmin(PeopleAdmin):
    heading = _("Employees")
    introduction = _("Records as they were last imported. Tick people to issue their set-password links.")
    empty_text = _("There are no employees yet. Import a file from your HR system to begin.")
    list_button = (_("Import employees or balances"), "import")
    is_scoped = True
    company_wide_routes = (*ImportPages.ROUTE_NAMES, "import_undo", "leaving")
    change_list_template = "admin/hr/employee_list.html"

    list_display = ["name", "employee_id", "position", "unit", "location", "employment", "access"]
    list_filter = [
        choice_filter("unit", _("Unit")),
        choice_filter("location", _("Location")),
        choice_filter("status", _("Status")),
        choice_filter("state", _("Employment"), Employee.State.choices),
        choice_filter("user__role_grants__role", _("Role"), Role.choices),
    ]
    search_fields = ["name", "employee_id", "email", "position", "unit"]
    search_help_text = _("Name, id, email or position")
    ordering = ["name"]
    actions = ["issue_links", "give_hr_role", "take_hr_role"]

    def get_queryset(self, request: HttpRequest) -> QuerySet[Employee]:
        employees = Employee.objects.filter(viewer(request).looks_after())
        return employees.select_related("user").prefetch_related("user__role_grants")

    def routes(self) -> list[tuple[str, View, str]]:
        return [*file_routes(self), ("<object_id>/leaving/", require_POST(self.leaving), "leaving"), *super().routes()]

    def changelist_view(self, request: HttpRequest, extra_context: dict[str, Any] | None = None) -> TemplateResponse:
        may_undo = actor(request).is_hr and undo.latest() is not None
        return super().changelist_view(request, {"may_undo": may_undo, **(extra_context or {})})

    def leaving(self, request: HttpRequest, employee: Employee) -> HttpResponse:
        mark = lifecycle.mark_as_back if "back" in request.POST else lifecycle.mark_as_left
        try:
            notices = mark(employee, actor=actor(request))
        except Refusal as refusal:
            messages.error(request, str(refusal))
        else:
            employee.refresh_from_db()
            text = _("%s has left, and cannot sign in.") if employee.state == "left" else _("%s works here again.")
            messages.success(request, text % employee.name)
            for notice in notices:
                messages.warning(request, notice)
        return redirect(self.url("change", employee.pk))

    @admin.display(description=_("Employment"), ordering="state")
    def employment(self, employee: Employee) -> str:
        return state_badge(employee.state)

    @admin.display(description=_("Sign-in"))
    def access(self, employee: Employee) -> str:
        return format_html("<div>{} {}</div>", sign_in_badge(employee.user), role_badges(employee.user))

    @admin.action(description=_("Give the HR role"), permissions=["roles"])
    def give_hr_role(self, request: HttpRequest, employees: QuerySet[Employee]) -> None:
        self.change_role(request, employees, Role.HR, give=True)

    @admin.action(description=_("Take away the HR role"), permissions=["roles"])
    def take_hr_role(self, request: HttpRequest, employees: QuerySet[Employee]) -> HttpResponse | None:
        self.change_role(request, employees, Role.HR, give=False)
        return self.way_out(request)

    def detail(self, request: HttpRequest, employee: Employee) -> HttpResponse:
        record = [(self.opts.get_field(name).verbose_name, getattr(employee, name)) for name in RECORD_FIELDS]
        record.insert(0, (_("Employment"), self.employment(employee)))
        labels = {
            column.key: _("%s (not used in answers)") % column.label if column.is_withheld else column.label
            for column in Column.objects.filter(key__in=list(employee.extra))
        }
        balances = employee.balances.select_related("leave_type").order_by("leave_type__label")
        return self.page(
            request,
            "employee",
            employee.name,
            employee=employee,
            record=[*record, (_("Manager"), self._manager(request, employee)), (_("Pay"), _pay(employee))],
            balances=[
                (each.leave_type.label, f"{figure(each.amount)} {each.leave_type.get_unit_display()}")
                for each in balances
            ],
            own_columns=sorted((labels.get(key, key), value) for key, value in employee.extra.items()),
            access=self.access_card(request, employee, list(Role)),
            link=self.link_card(request, employee),
            may_mark=actor(request).is_hr
            and employee.user_id != actor(request).pk
            and (employee.state != Employee.State.LEFT or employee.activity in (MARKED, MISSING)),
        )

    def _manager(self, request: HttpRequest, employee: Employee) -> str:
        if manager := employee.manager:
            if not viewer(request).is_hr_for(manager):
                return manager.name
            return format_html('<a class="hr-link" href="{}">{}</a>', self.url("change", manager.pk), manager.name)
        if employee.unlinked_manager:
            return _("%s (not matched to one employee)") % employee.unlinked_manager
        return ""


def _pay(employee: Employee) -> str:
    if employee.pay is None:
        return ""
    return f"{figure(employee.pay, 2)} {employee.pay_currency} {employee.get_pay_period_display()}".strip()
