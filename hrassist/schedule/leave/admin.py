from typing import Any

from django.contrib import admin, messages
from django.db.models import QuerySet
from django.http import HttpRequest, HttpResponse, HttpResponseNotAllowed
from django.shortcuts import redirect
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from hrassist.errors import Refusal
from hrassist.schedule.leave import balances, reconciling
from hrassist.schedule.leave.exporting import export_leave
from hrassist.schedule.leave.models import UNSETTLED, LeaveRequest
from hrassist.system.admin.base import HrAdmin, View, actor, badge, viewer
from hrassist.system.admin.filters import BarFilter, choice_filter, date_filters
from hrassist.system.audit import services as audit
from hrassist.text import numbers

Status = LeaveRequest.Status
TONES = {Status.PENDING.value: "warn", Status.APPROVED.value: "good", Status.DECLINED.value: "bad"}


class BalanceFilter(BarFilter):
    title = _("Imported balance")
    parameter_name = "balance"

    def lookups(self, request: HttpRequest, model_admin: Any) -> list[tuple[str, Any]]:
        return [("check", _("To check")), ("outstanding", _("Not up to date"))]

    def queryset(self, request: HttpRequest, queryset: QuerySet[Any]) -> QuerySet[Any]:
        if self.value() == "check":
            return queryset.filter(needs_check=True)
        return queryset.filter(UNSETTLED) if self.value() else queryset


@admin.register(LeaveRequest)
class LeaveRequestAdmin(HrAdmin):
    heading = _("Leave requests")
    introduction = _("Leave that was requested here, and whether the imported balances have taken it off yet.")
    empty_text = _("Nobody has asked for leave yet.")
    is_scoped = True
    change_list_template = "leave/admin_list.html"

    list_display = ["employee", "kind_name", "dates", "length", "state", "in_balance"]
    list_filter = [
        choice_filter("status", _("Status"), Status.choices),
        choice_filter("kind__label", _("Kind")),
        BalanceFilter,
        *date_filters("first_day"),
    ]
    search_fields = ["employee__name", "=employee__employee_id"]
    search_help_text = _("Name or id")
    ordering = ["-needs_check", "-first_day", "-pk"]
    actions = ["mark_deducted", "mark_not_deducted"]

    def get_queryset(self, request: HttpRequest) -> QuerySet[LeaveRequest]:
        covered = LeaveRequest.objects.filter(viewer(request).looks_after("employee__"))
        return covered.select_related("employee", "kind", "approver")

    def routes(self) -> list[tuple[str, View, str]]:
        return [("export/", self.export, "export")]

    @admin.display(description=_("Kind"))
    def kind_name(self, leave: LeaveRequest) -> str:
        return leave.kind.label

    @admin.display(description=_("Dates"), ordering="first_day")
    def dates(self, leave: LeaveRequest) -> str:
        return str(leave)

    @admin.display(description=_("Status"), ordering="status")
    def state(self, leave: LeaveRequest) -> str:
        if leave.status == Status.PENDING:
            return badge(_("Waiting for %s") % (leave.approver.name if leave.approver else _("HR")), "warn")
        return badge(leave.status_label, TONES.get(leave.status, ""))

    @admin.display(description=_("Imported balance"))
    def in_balance(self, leave: LeaveRequest) -> str:
        amount = numbers.quantity(abs(leave.outstanding), leave.unit)
        if leave.outstanding:
            text = (_("%s to deduct") if leave.outstanding > 0 else _("%s to give back")) % amount
        else:
            text = str(_("Deducted") if leave.due else _("Nothing deducted"))
        if leave.needs_check:
            return badge(_("Check: %s?") % text.lower(), "warn")
        return text if leave.due or leave.deducted else "–"

    @admin.action(description=_("The imported balance has this leave taken off"))
    def mark_deducted(self, request: HttpRequest, chosen: QuerySet[LeaveRequest]) -> None:
        self._correct(request, list(chosen), is_deducted=True)

    @admin.action(description=_("The imported balance does not have this leave taken off"))
    def mark_not_deducted(self, request: HttpRequest, chosen: QuerySet[LeaveRequest]) -> None:
        self._correct(request, list(chosen), is_deducted=False)

    def _correct(self, request: HttpRequest, chosen: list[LeaveRequest], *, is_deducted: bool) -> None:
        refusals = []
        for leave in chosen:
            try:
                reconciling.correct(leave, is_deducted=is_deducted, actor=actor(request))
            except Refusal as refusal:
                refusals.append(str(refusal))
        for text in dict.fromkeys(refusals):
            messages.error(request, text)
        if saved := len(chosen) - len(refusals):
            messages.success(request, _("Requests updated: %d.") % saved)

    def detail(self, request: HttpRequest, leave: LeaveRequest) -> HttpResponse:
        if request.method == "POST":
            self._correct(request, [leave], is_deducted=request.POST.get("deducted") == "yes")
            return redirect(self.url("change", leave.pk))
        audit.record("leave.opened", actor=actor(request), subject=leave, employee=str(leave.employee))
        balance = balances.of(leave.employee, leave.leave_type)
        facts = [
            (_("Kind"), leave.kind.label),
            (_("Dates"), f"{leave} ({leave.length})"),
            (_("Status"), self.state(leave)),
            (_("Decided by"), leave.decided_by),
            (_("Cancelled by"), leave.cancelled_by),
            (_("Comment"), leave.comment),
            (
                _("Balance on record"),
                "" if balance.imported is None else numbers.quantity(balance.imported, leave.unit),
            ),
            (_("Imported balance"), self.in_balance(leave)),
        ]
        was_approved = leave.leave_type and leave.decided_at and leave.status != Status.DECLINED
        response = self.page(request, "", str(leave.employee), leave=leave, facts=facts, was_approved=was_approved)
        response.template_name = "leave/admin_request.html"
        return response

    def export(self, request: HttpRequest) -> HttpResponse:
        if request.method != "POST":
            return HttpResponseNotAllowed(["POST"])
        # Without the byte order mark, Excel misreads accents.
        text = "\ufeff" + export_leave(actor=actor(request), outstanding="outstanding" in request.POST)
        disposition = f'attachment; filename="leave-{timezone.localdate()}.csv"'
        return HttpResponse(text, "text/csv; charset=utf-8", headers={"Content-Disposition": disposition})
