"""HR's list of the kinds of leave. It is here because its form is filled in from the handbook."""

from typing import Any

from django import forms
from django.contrib import admin, messages
from django.db.models import QuerySet
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.template.response import TemplateResponse
from django.utils.text import capfirst
from django.utils.translation import gettext_lazy as _

from hrassist.errors import Refusal
from hrassist.schedule.leave import kinds
from hrassist.schedule.leave.models import LeaveKind, NoticeRule
from hrassist.system.admin.base import HrAdmin, View, actor, badge
from hrassist.system.audit import services as audit
from policies import leave_terms
from policies.models import LeaveKindDraft

NOTICE_ROWS = 4
NOTICE_UNITS = [("working days", _("working days")), ("days", _("days")), ("weeks", _("weeks"))]
NOTICE_COLUMNS = {"over_days": _("For leave of more than (days)"), "length": _("Notice"), "unit": _("In")}


class LeaveKindForm(forms.ModelForm):
    class Meta:
        model = LeaveKind
        fields = [
            *("label", "is_offered", "is_sickness", "is_unplanned", "year_start_month", "year_start_day"),
            *("entitlement", "accrual", "carry_over_cap", "carry_over_months"),
        ]
        help_texts = {
            "year_start_month": _("With a leave year, next year’s leave counts against next year."),
            "entitlement": _("For a full-time year, in %(unit)s. Someone with a part-time pattern gets their share."),
            "carry_over_cap": _("In %(unit)s. With 0, nothing is carried over; left empty, everything is."),
            "carry_over_months": _("What was carried over expires after this. Left empty, it does not."),
        }

    def __init__(self, data: Any, kind: LeaveKind, proposed: dict[str, Any]) -> None:
        super().__init__(data, instance=kind, initial=proposed, label_suffix="")
        if kind.balance_id is None:
            del self.fields["carry_over_cap"], self.fields["carry_over_months"]
        for field in self.fields.values():
            field.help_text = str(field.help_text) % {"unit": kind.unit}
        self._declared = list(self.fields)
        rules = proposed.get("notice", kind.notice_rules)
        for row in range(NOTICE_ROWS):
            rule = rules[row]._asdict() if row < len(rules) else {}
            for part, label in NOTICE_COLUMNS.items():
                field = forms.IntegerField(min_value=0, max_value=366, required=False)
                if part == "unit":
                    field = forms.ChoiceField(choices=NOTICE_UNITS, required=False)
                field.initial, field.widget.attrs["aria-label"] = rule.get(part), f"{label}, {row + 1}"
                self.fields[f"{part}_{row}"] = field

    def declared(self) -> list[forms.BoundField]:
        return [self[name] for name in self._declared]

    def rows(self) -> list[list[forms.BoundField]]:
        return [[self[f"{part}_{row}"] for part in NOTICE_COLUMNS] for row in range(NOTICE_ROWS)]

    def clean(self) -> None:
        rows = [[self.cleaned_data.get(f"{part}_{row}") for part in NOTICE_COLUMNS] for row in range(NOTICE_ROWS)]
        rules = [NoticeRule(over or 0, length, unit or "days") for over, length, unit in rows if length is not None]
        if any(over and length is None for over, length, _unit in rows):
            self.add_error(None, _("Each length of leave needs its notice."))
        if len({rule.over_days for rule in rules}) < len(rules):
            self.add_error(None, _("Two rows give the notice for the same length of leave."))
        self.instance.notice = [list(rule) for rule in sorted(rules)]


@admin.register(LeaveKind)
class LeaveKindAdmin(HrAdmin):
    heading = _("Kinds of leave")
    introduction = _("What employees can ask for. Each imported balance is one; add those that have no balance.")
    empty_text = _("There is no kind of leave yet.")
    list_button = (_("Add a kind"), "new")
    change_list_template = "leave/admin_kinds.html"

    list_display = ["name", "state", "charged_to", "leave_year"]
    ordering = ["pk"]

    def get_queryset(self, request: HttpRequest) -> QuerySet[LeaveKind]:
        return LeaveKind.objects.select_related("balance")

    def routes(self) -> list[tuple[str, View, str]]:
        return [("add/", self.detail, "new")]

    def changelist_view(self, request: HttpRequest, extra_context: dict[str, Any] | None = None) -> TemplateResponse:
        saved = {kind.label.lower(): kind.pk for kind in LeaveKind.objects.all()}
        drafts = [
            (draft, self.url("change", saved[name]) if (name := draft.label.lower()) in saved else self.url("new"))
            for draft in LeaveKindDraft.objects.to_check()
        ]
        drafted = {draft.label.lower() for draft, _url in drafts}
        missing = [name for name in leave_terms.missing_kinds(leave_terms.passages()) if name not in drafted]
        return super().changelist_view(request, {"missing": missing, "drafts": drafts})

    @admin.display(description=_("Name"))
    def name(self, kind: LeaveKind) -> str:
        return capfirst(kind.label)

    @admin.display(description=_("Status"))
    def state(self, kind: LeaveKind) -> str:
        if not kind.is_offered:
            return badge(_("Not offered"))
        return badge(_("Checked"), "good") if kind.is_checked else badge(_("To check"), "warn")

    @admin.display(description=_("Balance"))
    def charged_to(self, kind: LeaveKind) -> str:
        return str(_("Imported, in %s") % kind.unit if kind.balance else _("None"))

    @admin.display(description=_("Leave year"))
    def leave_year(self, kind: LeaveKind) -> str:
        return capfirst(", ".join(kind.described())) or str(_("Not set"))

    def detail(self, request: HttpRequest, kind: LeaveKind | None = None) -> HttpResponse:
        wanted = request.GET.get("draft")
        draft = next((each for each in LeaveKindDraft.objects.to_check() if str(each.pk) == wanted), None)
        if request.POST.get("action") == "discard":
            if draft:
                audit.record("leave.draft_discarded", actor=actor(request), subject=draft)
                draft.delete()
            return redirect(self.url("changelist"))
        kind = kind or kinds.named(draft.label if draft else request.GET.get("name", "")[:200])
        title, is_checked = capfirst(kind.label) or _("Add a kind of leave"), kind.is_checked
        found = leave_terms.findings(kind, leave_terms.passages()) if kind.label else []
        proposed = {} if is_checked else leave_terms.proposed(kind, found)
        clauses = dict.fromkeys((finding.quote, finding.source) for finding in found)
        if draft:
            proposed |= draft.values
            if "notice" in draft.values:
                proposed["notice"] = [NoticeRule(*row) for row in draft.values["notice"]]
            clauses = dict.fromkeys(map(tuple, draft.quotes)) | clauses
        form = LeaveKindForm(request.POST if request.method == "POST" else None, kind, proposed)
        if form.is_valid():
            try:
                kinds.save(kind, actor=actor(request))
            except Refusal as refusal:
                form.add_error(None, str(refusal))
            else:
                if draft:
                    draft.delete()
                messages.success(request, _("“%s” was saved.") % kind.label)
                return redirect(self.url("changelist"))
        context = {"form": form, "clauses": clauses, "is_proposed": bool(proposed), "columns": NOTICE_COLUMNS.values()}
        return self.page(request, "leave_kind", title, draft=draft, **context)
