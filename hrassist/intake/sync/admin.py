from typing import Any

from django import forms
from django.conf import settings
from django.contrib import admin, messages
from django.core.paginator import Paginator
from django.db.models import QuerySet
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.utils.text import Truncator
from django.utils.translation import gettext_lazy as _
from django.views.decorators.http import require_POST

from hrassist.employees.models import Employee
from hrassist.errors import Refusal
from hrassist.intake.sync import attention, services
from hrassist.intake.sync.models import Result, Source
from hrassist.system.admin.base import HrAdmin, View, actor, badge
from hrassist.system.admin.filters import choice_filter

RECENT_RESULTS = 10
LEAVERS_PER_PAGE = 100
TONES = {"imported": "good", "same": "good", "refused": "bad", "failed": "bad", "waiting": "warn", "approved": "info"}


def outcome_badge(result: Result) -> str:
    return badge(result.get_outcome_display(), TONES.get(result.outcome, ""))


def source_badge(source: Source) -> str:
    if source.paused:
        return badge(_("Paused"))
    if source.failure:
        return badge(_("Failing"), "bad")
    result = attention.latest(source)
    return outcome_badge(result) if result else badge(_("No file yet"))


def overview() -> list[dict[str, Any]]:
    """Each source with its latest result, for the first page."""
    return [
        {"source": source, "badge": source_badge(source), "result": attention.latest(source)}
        for source in Source.objects.defer("listed_ids").order_by("name")
    ]


class SourceForm(forms.ModelForm):
    root = forms.ChoiceField(label=_("Location"), help_text=_("Whoever runs the server decides what is offered here."))

    class Meta:
        model = Source
        fields = [
            *("name", "kind", "root", "folder", "pattern", "interval_minutes", "lists_everyone"),
            *("currency", "date_order", "decimal_mark", "paused"),
        ]
        help_texts = {
            "folder": _("Optional. A folder below the location, such as exports/daily."),
            "pattern": _("* stands for any text, as in staff-*.csv. Policies are also read in the folders below."),
            "lists_everyone": _("Anyone who is missing from a file has then left, and loses access."),
            "currency": _("A code such as EUR, used where the file names none."),
        }

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        choices: dict[str, Any] = self.fields
        choices["root"].choices = [(root, root) for root in settings.SYNC_ROOTS]
        for name in ("date_order", "decimal_mark"):
            choices[name].choices = [("", _("Work it out from the file")), *list(choices[name].choices)[1:]]

    def _get_validation_exclusions(self) -> set[str]:
        # The service refuses a second full list, and names the first.
        return {*super()._get_validation_exclusions(), "lists_everyone"}  # type: ignore[misc]


@admin.register(Source)
class SourceAdmin(HrAdmin):
    heading = _("Scheduled sync")
    introduction = _(
        "Folders that hold your HR system’s exports or your policies. New files are imported by themselves."
    )
    empty_text = _("There are no sources yet. Add the folder that your HR system exports to.")
    list_button = (_("Add a source"), "new")

    list_display = ["name", "kind", "place", "state", "checked_at"]
    search_fields = ["name", "folder"]
    search_help_text = _("Name or folder")
    ordering = ["name"]

    def get_queryset(self, request: HttpRequest) -> QuerySet[Source]:
        return Source.objects.defer("listed_ids")

    def routes(self) -> list[tuple[str, View, str]]:
        return [
            ("add/", self.edit, "new"),
            ("<object_id>/edit/", self.edit, "edit"),
            ("<object_id>/check/", require_POST(self.check_now), "check"),
            ("<object_id>/delete/", self.delete, "delete"),
        ]

    @admin.display(description=_("Files"))
    def place(self, source: Source) -> str:
        return f"{source.location}/{source.pattern}"

    @admin.display(description=_("Status"))
    def state(self, source: Source) -> str:
        return source_badge(source)

    def detail(self, request: HttpRequest, source: Source) -> HttpResponse:
        facts = [
            (_("Status"), source_badge(source)),
            (_("The files hold"), source.get_kind_display()),
            (_("Files"), self.place(source)),
            (_("Look for files"), source.get_interval_minutes_display()),
            (_("Removed files"), _("Stop answering once you confirm"))
            if source.is_whole_folder
            else (_("Missing people"), _("Have left") if source.lists_everyone else _("Are left as they are")),
            (_("Last checked"), source.checked_at),
        ]
        recent = source.results.defer("leavers").order_by("-pk")[:RECENT_RESULTS]
        results = [(result, outcome_badge(result)) for result in recent]
        return self.page(request, "sync_source", source.name, source=source, facts=facts, results=results)

    def edit(self, request: HttpRequest, source: Source | None = None) -> HttpResponse:
        title = source.name if source else _("Add a source")
        form = SourceForm(request.POST if request.method == "POST" else None, instance=source)
        if form.is_valid():
            try:
                services.save_source(form.instance, actor=actor(request))
            except Refusal as refusal:
                form.add_error(None, str(refusal))
            else:
                messages.success(request, _("“%s” was saved.") % form.instance.name)
                return redirect(self.url("change", form.instance.pk))
        return self.page(request, "sync_source_form", title, form=form, source=source, roots=settings.SYNC_ROOTS)

    def check_now(self, request: HttpRequest, source: Source) -> HttpResponse:
        try:
            services.check_soon(source, actor=actor(request))
            messages.success(request, _("The source is being checked. Reload this page for the result."))
        except Refusal as refusal:
            messages.error(request, str(refusal))
        return redirect(self.url("change", source.pk))

    def delete(self, request: HttpRequest, source: Source) -> HttpResponse:
        if request.method != "POST":
            return self.page(request, "sync_source_delete", source.name, source=source)
        services.delete_source(source, actor=actor(request))
        messages.success(request, _("“%s” was deleted.") % source.name)
        return redirect(self.url("changelist"))


@admin.register(Result)
class ResultAdmin(HrAdmin):
    heading = _("Sync results")
    introduction = _("What became of each file that a source delivered.")
    empty_text = _("No file has been read yet.")

    list_display = ["at", "source", "file", "state", "in_short"]
    list_filter = [
        choice_filter("source__name", _("Source")),
        choice_filter("outcome", _("Outcome"), Result.Outcome.choices),
    ]
    search_fields = ["file", "summary"]
    search_help_text = _("File or result")
    ordering = ["-pk"]

    def get_queryset(self, request: HttpRequest) -> QuerySet[Result]:
        return Result.objects.select_related("source").defer("leavers", "source__listed_ids")

    @admin.display(description=_("Outcome"), ordering="outcome")
    def state(self, result: Result) -> str:
        return outcome_badge(result)

    @admin.display(description=_("Result"))
    def in_short(self, result: Result) -> str:
        return Truncator(result.summary).chars(70)

    def detail(self, request: HttpRequest, result: Result) -> HttpResponse:
        if request.method == "POST":
            approve = "approve" in request.POST
            ticked = [hold for number, hold in enumerate(result.holds) if str(number) in request.POST.getlist("hold")]
            try:
                services.decide(result, approve=approve, actor=actor(request), only=ticked)
            except Refusal as refusal:
                messages.error(request, str(refusal))
            else:
                text = _("%s is being imported.") if approve else _("%s was rejected, and nothing was changed.")
                messages.success(request, text % result.file)
                if result.source.is_whole_folder:
                    return redirect("admin:sync_source_change", result.source_id)
            return redirect(self.url("change", result.pk))
        page = Paginator(sorted(result.leavers), LEAVERS_PER_PAGE).get_page(request.GET.get("page"))
        people = Employee.objects.in_bulk(list(page), field_name="employee_id")
        facts = [
            (_("Outcome"), outcome_badge(result)),
            (_("Source"), result.source),
            (_("When"), result.at),
            *([(_("Decided by"), result.decided_by)] if result.decided_by else []),
        ]
        leavers = [(people[key], result.leavers[key]) for key in page if key in people]
        return self.page(request, "sync_result", str(result), result=result, facts=facts, leavers=leavers, pages=page)
