from typing import Any

from django import forms
from django.contrib import admin, messages
from django.db.models import QuerySet
from django.http import HttpRequest, HttpResponse, HttpResponseBase
from django.shortcuts import redirect
from django.template.response import TemplateResponse
from django.utils.text import slugify
from django.utils.translation import gettext_lazy as _

from hrassist.access.privacy import erasure, exporting, holds, register, retention
from hrassist.access.privacy.models import DataSubject, Period
from hrassist.accounts.models import User
from hrassist.errors import Refusal
from hrassist.system.admin import downloads
from hrassist.system.admin.base import HrAdmin, View, actor, badge


class PeriodsForm(forms.Form):
    def __init__(self, data: Any, user: User) -> None:
        super().__init__(data, initial=retention.periods())
        for lifetime in register.lifetimes():
            self.fields[lifetime.kind] = forms.IntegerField(
                label=lifetime.label,
                help_text=lifetime.help_text,
                min_value=1,
                max_value=retention.MAX_DAYS,
                required=False,
                disabled=not retention.may_set(lifetime, user),
                widget=forms.NumberInput({"placeholder": _("Keep")}),
            )


@admin.register(Period)
class PeriodAdmin(HrAdmin):
    heading = _("Retention")

    def stored_values(self, obj: None) -> Any:
        return retention.periods()

    def changelist_view(self, request: HttpRequest, extra_context: dict[str, Any] | None = None) -> Any:
        user = actor(request)
        form = PeriodsForm(request.POST if request.method == "POST" else None, user)
        if not form.is_valid() or "back" in request.POST:
            return self.page(request, "retention", self.heading, form=form, parent=None)
        wanted = {kind: form.cleaned_data[kind] for kind in form.changed_data}
        if wanted and "confirmed" not in request.POST:
            changes = [
                (lifetime.label, days, retention.would_delete(lifetime, days, user) if days else 0)
                for lifetime in register.lifetimes()
                if lifetime.kind in wanted
                for days in [wanted[lifetime.kind]]
            ]
            return self.page(request, "retention_confirm", _("Check before you save"), form=form, changes=changes)
        retention.set_periods(wanted, actor=user)
        messages.success(request, _("The retention periods were saved.") if wanted else _("Nothing was changed."))
        return redirect(self.url("changelist"))


class HoldFilter(admin.SimpleListFilter):
    title = _("Legal hold")
    parameter_name = "held"

    def lookups(self, request: HttpRequest, model_admin: Any) -> list[tuple[str, Any]]:
        return [("yes", _("On hold"))]

    def queryset(self, request: HttpRequest, queryset: QuerySet[Any]) -> QuerySet[Any]:
        return queryset.filter(legal_hold__isnull=False) if self.value() else queryset


@admin.register(DataSubject)
class DataSubjectAdmin(HrAdmin):
    heading = _("Personal data")
    introduction = _("Choose an employee to export their data, place a legal hold or erase them.")
    empty_text = _("There are no employees yet.")

    list_display = ["name", "employee_id", "unit", "state", "hold"]
    list_filter = [HoldFilter]
    search_fields = ["name", "=employee_id", "email"]
    search_help_text = _("Name, id or email")
    ordering = ["name", "pk"]

    def routes(self) -> list[tuple[str, View, str]]:
        return [("<object_id>/erase/", self.erase, "erase")]

    def get_queryset(self, request: HttpRequest) -> QuerySet[DataSubject]:
        people = DataSubject._default_manager.select_related("legal_hold")
        return people if actor(request).is_hr else people.none()

    @admin.display(description=_("Legal hold"))
    def hold(self, person: DataSubject) -> str:
        return badge(_("On hold"), "warn") if hasattr(person, "legal_hold") else ""

    def detail(self, request: HttpRequest, person: DataSubject) -> Any:
        if request.method != "POST":
            hold, is_self = getattr(person, "legal_hold", None), person.user_id == request.user.pk
            return self.page(request, "personal_data", str(person), person=person, hold=hold, is_self=is_self)
        action = request.POST.get("do", "")
        if action == "export":
            return self._download(request, person)
        if change := {"hold": holds.place, "lift": holds.lift}.get(action):
            try:
                change(person, request.POST.get("reason", ""), actor=actor(request))
            except Refusal as refusal:
                messages.error(request, str(refusal))
        return redirect(self.url("change", person.pk))

    def _download(self, request: HttpRequest, person: DataSubject) -> HttpResponseBase:
        filename = f"personal-data-{slugify(person.employee_id)}.json"
        return downloads.streamed(request, exporting.export(person, actor=actor(request)), filename, "application/json")

    def erase(self, request: HttpRequest, person: DataSubject) -> HttpResponse:
        if request.method == "POST":
            try:
                if request.POST.get("employee_id", "").strip() != person.employee_id:
                    raise Refusal(_("That is not this employee’s id, so nothing was erased."))
                report = erasure.erase(person, request.POST.get("reason", ""), actor=actor(request))
            except Refusal as refusal:
                messages.error(request, str(refusal))
            else:
                # No name: a message can be stored in the session.
                messages.success(request, " ".join([str(_("The employee was erased.")), *report.notices]))
                return redirect(self.url("changelist"))
        return self._preview(request, person)

    def _preview(self, request: HttpRequest, person: DataSubject) -> TemplateResponse:
        context: dict[str, Any] = {"person": person, "reason": request.POST.get("reason", "")}
        try:
            context["report"] = erasure.preview(person, actor=actor(request))
        except Refusal as refusal:
            context["refusal"] = str(refusal)
        return self.page(request, "personal_data_erase", _("Erase %s") % person, **context)
