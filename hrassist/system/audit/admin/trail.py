from typing import Any

from django.conf import settings
from django.contrib import admin
from django.contrib.admin.options import IncorrectLookupParameters
from django.core.exceptions import BadRequest
from django.db.models import Exists, Max, OuterRef, Q, QuerySet
from django.http import HttpRequest, HttpResponse
from django.template.response import TemplateResponse
from django.urls import reverse
from django.utils.html import format_html
from django.utils.module_loading import import_string
from django.utils.translation import gettext_lazy as _

from hrassist.system.admin import downloads
from hrassist.system.admin.base import HrAdmin, View, actor
from hrassist.system.admin.filters import choice_filter, date_filters
from hrassist.system.audit import chain, checkpoints, services
from hrassist.system.audit.admin import exporting, masking
from hrassist.system.audit.admin.filters import ActorFilter, RunFilter
from hrassist.system.audit.admin.sentences import event_name, facts, sentence
from hrassist.system.audit.models import AuditEntry, Seal


@admin.register(AuditEntry)
class AuditAdmin(HrAdmin):
    heading = _("Audit trail")
    introduction = _("Who did what, and when. Entries cannot be changed or deleted here.")
    empty_text = _("Nothing has happened yet.")

    is_scoped = True
    change_list_template = "admin/hr/audit_trail.html"
    list_display = ["what", "at", "transcript"]
    list_display_links = None
    list_filter = [choice_filter("event", _("Event"), name_of=event_name), ActorFilter, *date_filters("at"), RunFilter]
    # SQLite keeps JSON with accents escaped, so the names are searched as values too.
    search_fields = [
        "event",
        "content__details",
        "content__details__actor",
        "content__details__subject",
        "content__details__asker",
    ]
    search_help_text = _("Person, document or file")
    ordering = ["-pk"]

    def get_queryset(self, request: HttpRequest) -> QuerySet[AuditEntry]:
        readable: QuerySet[AuditEntry] = import_string(settings.READABLE_AUDIT_ENTRIES)(actor(request))
        runs = import_string(settings.READABLE_RUNS)(actor(request))
        readable = readable.annotate(has_transcript=Exists(runs.filter(pk=OuterRef("run_id"))))
        return masking.marked(readable, actor(request)).select_related("content")

    def get_search_results(
        self, request: HttpRequest, queryset: QuerySet[AuditEntry], search_term: str
    ) -> tuple[QuerySet[AuditEntry], bool]:
        """Hidden details are not searched, since a match would give them away."""
        if not (text := search_term.strip()):
            return queryset, False
        found, _has_duplicates = super().get_search_results(request, queryset.filter(Q(hides_asker=False)), text)
        shown = Q(event__icontains=text) | Q(hides_actor=False, content__details__actor__icontains=text)
        return found | queryset.filter(shown), False

    def routes(self) -> list[tuple[str, View, str]]:
        return [("export/", self.export, "export")]

    def changelist_view(self, request: HttpRequest, extra_context: dict[str, Any] | None = None) -> TemplateResponse:
        return super().changelist_view(request, {"export_url": self.url("export"), "chain": _chain_state()})

    def export(self, request: HttpRequest) -> Any:
        try:
            entries = self.get_changelist_instance(request).queryset
        except IncorrectLookupParameters:
            raise BadRequest("The filters cannot be read.") from None
        entries = entries.filter(pk__lte=AuditEntry.objects.aggregate(last=Max("pk"))["last"] or 0)
        # Which filters, and not their values: a name or a run typed there may be a confidential matter.
        filters = sorted(name for name, value in request.GET.items() if value)
        services.record("audit.exported", actor=actor(request), entries=entries.count(), filters=filters)
        return downloads.streamed(request, exporting.chunks(entries), "audit-trail.csv", "text/csv; charset=utf-8")

    @admin.display(description=_("What happened"))
    def what(self, entry: AuditEntry) -> str:
        return format_html(
            '<a class="hr-wrap hr-row-link" href="{}">{}</a>', self.url("change", entry.pk), sentence(entry)
        )

    @admin.display(description=_("Transcript"))
    def transcript(self, entry: AuditEntry) -> str:
        if not vars(entry)["has_transcript"]:
            return ""
        link = reverse("admin:agents_run_change", args=[entry.run_id])
        return format_html('<a class="hr-link" href="{}#run-{}">{}</a>', link, entry.run_id, _("Open transcript"))

    def detail(self, request: HttpRequest, entry: AuditEntry) -> HttpResponse:
        return self.page(
            request,
            "audit_entry",
            _("Entry %d") % entry.pk,
            entry=entry,
            sentence=sentence(entry),
            facts=[*facts(entry), *([(_("Run"), str(entry.run_id))] if entry.run_id else [])],
            transcript=self.transcript(entry),
        )


def _chain_state() -> dict[str, Any]:
    """What can be said without reading the chain through."""
    stored, head = checkpoints.stored(), chain.head()
    return {
        "links": head.position if head else 0,
        "waiting": Seal.objects.filter(position=None).count(),
        "checkpoint": str(stored[-1]) if stored else "",
        "fault": next(filter(None, (checkpoint.fault() for checkpoint in stored)), ""),
    }
