from typing import Any

from django import forms
from django.conf import settings
from django.contrib import admin, messages
from django.db.models import QuerySet
from django.http import HttpRequest, HttpResponse, HttpResponseNotAllowed
from django.shortcuts import redirect
from django.utils import timezone
from django.utils.formats import date_format
from django.utils.translation import gettext_lazy as _

from hrassist.changes import details, services, webhook
from hrassist.changes.models import MAX_COMMENT, Change, Delivery, Detail
from hrassist.employees.fields import Kind, fields
from hrassist.employees.pay import PAY_WORDS
from hrassist.errors import Refusal
from hrassist.files.tables.headers import slug
from hrassist.intake.employees import content, leave_headers
from hrassist.system.admin.base import HrAdmin, View, actor, badge, viewer
from hrassist.system.admin.filters import choice_filter, date_filters

Status = Change.Status
TONES = {"waiting": "warn", "approved": "info", "confirmed": "good", "declined": "bad"}
NOT_OFFERED = "-"


class DetailsForm(forms.Form):
    """One choice for each detail: the column that confirms it, or that it is not offered."""

    def __init__(self, data: Any = None) -> None:
        super().__init__(data)
        self.known = details.known()
        own = [item for item in fields().values() if item.is_company_column and item.kind == Kind.TEXT]
        choices = [
            ("", _("Any column confirms it")),
            *((item.key, _("“%s” confirms it") % item.label) for item in own),
            (NOT_OFFERED, _("Employees cannot ask for it")),
        ]
        for key, detail in self.known.items():
            self.fields[f"detail-{key}"] = forms.ChoiceField(
                label=detail.label,
                choices=choices,
                initial=detail.column if detail.is_offered else NOT_OFFERED,
                required=False,
            )
        self.fields["added"] = forms.CharField(
            label=_("Add a detail"), help_text=_("Such as “Personal email”."), max_length=60, required=False
        )

    def clean_added(self) -> str:
        if not (label := services.one_line(self.cleaned_data["added"])):
            return ""
        is_balance = leave_headers.parse(label) is not None
        if is_balance or PAY_WORDS.search(label.lower()) or content.is_sensitive(label, []):
            raise forms.ValidationError(
                _("Pay, balances, bank details and sensitive data are never changed this way. Add a service for it.")
            )
        if any(slug(label) in (key, slug(detail.label)) for key, detail in self.known.items()):
            raise forms.ValidationError(_("There is already a detail of that name."))
        if len(self.known) >= details.MAX_DETAILS:
            raise forms.ValidationError(_("There can be at most %d details.") % details.MAX_DETAILS)
        return label

    def changed_details(self) -> list[Detail]:
        changed = [detail for key, detail in self.known.items() if f"detail-{key}" in self.changed_data]
        for detail in changed:
            chosen = self.cleaned_data[f"detail-{detail.key}"]
            detail.is_offered = chosen != NOT_OFFERED
            detail.column = chosen if detail.is_offered else detail.column
        label = self.cleaned_data["added"]
        return [*changed, Detail(key=slug(label), label=label)] if label else changed


@admin.register(Change)
class ChangeAdmin(HrAdmin):
    heading = _("Changes of details")
    introduction = _("Approve a change and enter it in your HR system. It is pending until an import brings it back.")
    empty_text = _("Nobody has asked for a change yet.")
    is_scoped = True
    company_wide_routes = ["details"]
    change_list_template = "changes/admin_list.html"

    list_display = ["employee", "label", "state", "created_at", "exported_at"]
    list_filter = [choice_filter("status", _("Status"), Status.choices), *date_filters("created_at")]
    search_fields = ["employee__name", "=employee__employee_id"]
    search_help_text = _("Name or id")

    def get_queryset(self, request: HttpRequest) -> QuerySet[Change]:
        return Change.objects.looked_after_by(viewer(request)).select_related("employee")

    def routes(self) -> list[tuple[str, View, str]]:
        return [("export/", self.export, "export"), ("details/", self.choose_details, "details")]

    def stored_values(self, change: Change | None) -> Any:
        return change.status if change else [list(row) for row in Detail.objects.order_by("key").values_list()]

    @admin.display(description=_("Status"), ordering="status")
    def state(self, change: Change) -> str:
        return badge(change.get_status_display(), TONES.get(change.status, ""))

    def detail(self, request: HttpRequest, change: Change) -> HttpResponse:
        if request.method == "POST":
            return self._act(request, change)
        services.record("details.opened", change, actor(request))
        detail = details.known().get(change.detail)
        keys = sorted(details.columns_of(detail) & fields().keys()) if detail else []
        facts = [
            (_("Detail"), change.label),
            (_("New value"), change.value),
            (_("On record"), next(filter(None, map(change.employee.extra.get, keys)), "")),
            (_("Status"), self.state(change)),
            (_("Asked"), date_format(timezone.localtime(change.created_at), "DATETIME_FORMAT")),
            (_("Decided by"), change.decided_by),
            (_("Comment"), change.comment),
        ]
        response = self.page(request, "", str(change.employee), change=change, facts=facts, max_comment=MAX_COMMENT)
        response.template_name = "changes/admin_change.html"
        return response

    def _act(self, request: HttpRequest, change: Change) -> HttpResponse:
        step, comment = request.POST.get("step"), request.POST.get("comment", "")
        try:
            if step == "confirm":
                services.confirm_by_hand(change, actor=actor(request))
            elif step in ("approve", "decline"):
                services.decide(change, actor=actor(request), approve=step == "approve", comment=comment)
            else:
                raise Refusal(_("Approve the change or decline it."))
        except Refusal as refusal:
            messages.error(request, str(refusal))
            return redirect(self.url("change", change.pk))
        messages.success(request, _("The change was saved as: %s.") % change.get_status_display())
        return redirect(self.url("changelist"))

    def choose_details(self, request: HttpRequest) -> HttpResponse:
        form = DetailsForm(request.POST if request.method == "POST" else None)
        if not form.is_valid():
            return self.page(request, "form", _("Details that can be changed"), form=form)
        details.save(form.changed_details(), actor=actor(request))
        messages.success(request, _("The details were saved."))
        return redirect(self.url("details"))

    def export(self, request: HttpRequest) -> HttpResponse:
        if request.method != "POST":
            return HttpResponseNotAllowed(["POST"])
        # Without the byte order mark, Excel misreads accents.
        text = "\ufeff" + services.export(actor=actor(request))
        disposition = f'attachment; filename="changes-{timezone.localdate()}.csv"'
        return HttpResponse(text, "text/csv; charset=utf-8", headers={"Content-Disposition": disposition})


@admin.register(Delivery)
class DeliveryAdmin(HrAdmin):
    heading = _("Webhook")
    introduction = _("Approved changes and leave that your HR system has not accepted yet.")

    list_display = ["event", "employee", "created_at", "attempts", "state"]
    list_select_related = ["employee"]

    @property
    def empty_text(self) -> Any:  # type: ignore[override]
        if settings.WEBHOOK_URL:
            return _("Nothing is waiting to be sent.")
        return _("No webhook is set up. Whoever runs HR Assist can add one with HRASSIST_WEBHOOK_URL.")

    @admin.display(description=_("Status"))
    def state(self, delivery: Delivery) -> str:
        if delivery.due_at is None:
            return badge(_("Given up"), "bad")
        return badge(_("Will be tried again"), "warn") if delivery.problem else badge(_("Queued"))

    def stored_values(self, delivery: Delivery | None) -> None:
        """Only the sender changes a delivery, and no form overwrites that."""

    def detail(self, request: HttpRequest, delivery: Delivery) -> HttpResponse:
        if request.method == "POST":
            (webhook.discard if "discard" in request.POST else webhook.retry)(delivery, actor=actor(request))
            return redirect(self.url("changelist"))
        facts = [
            (_("Employee"), delivery.employee),
            (_("Event id"), delivery.event_id),
            (_("Status"), self.state(delivery)),
            (_("Problem"), delivery.problem),
        ]
        response = self.page(request, "", delivery.event, facts=facts)
        response.template_name = "changes/admin_delivery.html"
        return response
