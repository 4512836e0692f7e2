from datetime import date
from typing import Any

from django.conf import settings
from django.contrib import admin, messages
from django.core.paginator import Paginator
from django.db.models import Count, OuterRef, QuerySet, Subquery
from django.http import Http404, HttpRequest, HttpResponse, JsonResponse
from django.shortcuts import redirect
from django.utils import timezone
from django.utils.formats import date_format
from django.utils.html import format_html, format_html_join
from django.utils.text import Truncator
from django.utils.translation import gettext_lazy as _

from hrassist.errors import Refusal
from hrassist.ml.llm import servers
from hrassist.system.admin.base import HrAdmin, View, actor, badge, viewer
from hrassist.system.admin.filters import choice_filter
from hrassist.system.admin.uploads import MEGABYTE
from policies import answers, checkup, readers, scope, services
from policies.admin.forms import AudienceForm, QuestionForm, ReplaceForm, StartForm, UploadForm
from policies.intake import uploading
from policies.models import Document, RuleDrafting, Version
from policies.rules import admin as rule_pages  # noqa: F401 (registers them)
from policies.rules.proposals import services as proposals

PASSAGES_PER_PAGE = 100
TONES: dict[str, str] = {
    Version.Status.WAITING: "info",
    Version.Status.INDEXING: "info",
    Version.Status.DRAFT: "warn",
    Version.Status.READY: "good",
    Version.Status.FAILED: "bad",
}
PENDING = (Version.Status.WAITING, Version.Status.INDEXING)


def with_status(documents: QuerySet[Document]) -> QuerySet[Any]:
    """Each document with the `status`, `note` and time `uploaded` of its newest version.

    `answering` is the file name of the version in force, if that is another one.
    """
    newest = Version.objects.filter(document=OuterRef("pk")).order_by("-pk")[:1]
    in_force = Version.objects.in_force().filter(document=OuterRef("pk")).exclude(pk=OuterRef("newest_pk"))
    return documents.annotate(
        newest_pk=Subquery(newest.values("pk")),
        answering=Subquery(in_force.values("filename")[:1]),
        status=Subquery(newest.values("status")),
        note=Subquery(newest.values("note")),
        filename=Subquery(newest.values("filename")),
        starts=Subquery(newest.values("effective_from")),
        percent=Subquery(newest.values("percent_indexed")),
        uploaded=Subquery(newest.values("created_at")),
    )


def status_badge(status: str | None, starts: date | None, percent: int) -> str:
    if status == Version.Status.READY and starts and starts > timezone.localdate():
        return badge(_("Starts %s") % date_format(starts), "info")
    if status == Version.Status.INDEXING and percent:
        return badge(_("Indexing, %d%%") % percent, "info")
    return badge(Version.Status(status).label, TONES.get(status, "")) if status else ""


def _still_answering(filename: str) -> str:
    ready = badge(Version.Status.READY.label, TONES[Version.Status.READY])
    text = _("The earlier %s is in force.") % filename
    return format_html('<div>{}<span class="hr-quiet hr-wrap">{}</span></div>', ready, text)


def _history(document: Document) -> list[dict[str, Any]]:
    published = set(document.versions.published().values_list("pk", flat=True))
    rows = []
    for version in document.versions.annotate(passages=Count("chunks")).order_by("-pk"):
        gave_way = version.status == Version.Status.READY and version.pk not in published
        status = Version.Status.REPLACED if gave_way else version.status
        label = status_badge(status, version.effective_from, version.percent_indexed)
        rows.append({"version": version, "badge": label, "pending": status in PENDING})
    return rows


def _checkup(request: HttpRequest, version: Version | None) -> dict[str, Any]:
    if version is None:
        return {}
    is_searchable = Version.objects.searchable().filter(pk=version.pk).exists()
    return {"checked": version, "checkup": checkup.check_up(version, viewer(request)), "is_searchable": is_searchable}


def _drafting(document: Document) -> dict[str, Any]:
    if not servers.is_connected() or (version := proposals.newest_version(document)) is None:
        return {}
    drafting = RuleDrafting.objects.filter(version=version).first()
    label = badge(drafting.get_status_display(), TONES.get(drafting.status, "info")) if drafting else ""
    return {"can_draft": True, "drafting": drafting, "drafting_badge": label}


def _after_upload(request: HttpRequest, url: str) -> HttpResponse:
    """The script that shows progress is told where to go; following a redirect, it would use up the messages."""
    return JsonResponse({"next": url}) if "X-Upload-Progress" in request.headers else redirect(url)


def _announce(request: HttpRequest, outcome: uploading.Outcome) -> None:
    if stored := outcome.stored:
        several = _("%d files were uploaded.") % len(stored)
        messages.success(request, several if stored[1:] else _("%s was uploaded.") % stored[0])
    for name in outcome.skipped:
        messages.info(request, _("%s was left out.") % name)
    if outcome.passed_over:
        lines = format_html_join("", "<p>{}</p>", zip(outcome.passed_over))
        count = _("Files passed over: %d") % len(outcome.passed_over)
        messages.info(request, format_html("<details><summary>{}</summary>{}</details>", count, lines))
    for refusal in outcome.refusals:
        messages.error(request, refusal)


@admin.register(Document)
class DocumentAdmin(HrAdmin):
    heading = _("Policy documents")
    introduction = _("The assistant answers from the documents marked Ready, and cites them.")
    empty_text = _("There are no documents yet. Upload your handbook or policies to begin.")
    list_button = (_("Upload documents"), "upload")

    list_display = ["title", "file", "meant_for", "indexing", "last_upload"]
    list_filter = [choice_filter("status", _("Status"), [c for c in Version.Status.choices if c[0] != "replaced"])]
    search_fields = ["title", "source"]
    search_help_text = _("Title or file name")
    ordering = ["title"]

    def get_queryset(self, request: HttpRequest) -> QuerySet[Document]:
        return with_status(Document.objects.visible_to(viewer(request)))

    def routes(self) -> list[tuple[str, View, str]]:
        return [
            ("upload/", self.upload, "upload"),
            ("<object_id>/delete/", self.delete, "delete"),
            ("<object_id>/audience/", self.audience, "audience"),
            ("<object_id>/version/", self.version, "version"),
            ("<object_id>/draft-rules/", self.draft_rules, "draft_rules"),
        ]

    @admin.display(description=_("Audience"))
    def meant_for(self, document: Document) -> str:
        return Truncator(str(document.audience)).chars(60)

    @admin.display(description=_("File"))
    def file(self, document: Any) -> str:
        return document.filename

    @admin.display(description=_("Status"), ordering="status")
    def indexing(self, document: Any) -> str:
        return format_html(
            '<div{}>{}<span class="hr-quiet hr-wrap">{}</span>{}</div>',
            " data-pending" if document.status in PENDING else "",
            status_badge(document.status, document.starts, document.percent),
            Truncator(document.note or "").chars(160),
            _still_answering(document.answering) if document.answering else "",
        )

    @admin.display(description=_("Uploaded"), ordering="uploaded")
    def last_upload(self, document: Any) -> Any:
        return document.uploaded

    def upload(self, request: HttpRequest) -> HttpResponse:
        form = UploadForm(request.POST, request.FILES) if request.method == "POST" else UploadForm()
        audience = AudienceForm(request.POST) if request.method == "POST" else AudienceForm()
        outcome = uploading.Outcome()
        if form.is_valid() and audience.is_valid():
            files, chosen = form.cleaned_data["documents"], audience.audience()
            names = [file.name for file in files]
            terms = services.Terms(
                None if chosen.is_everyone else chosen, form.cleaned_data["effective_from"], form.cleaned_data["draft"]
            )
            if twice := next((name for name in names if names.count(name) > 1), None):
                form.add_error("documents", _("Two of the files are named %s; rename one.") % twice)
            else:
                outcome = uploading.receive(files, request.POST, terms, actor=actor(request))
                if outcome.stored or outcome.skipped:
                    _announce(request, outcome)
                    return _after_upload(request, self.url("changelist"))
                # The form is shown again as it was filled in, so that a second try keeps its audience.
                for refusal in outcome.refusals + (outcome.passed_over if outcome.refusals else []):
                    form.add_error("documents", refusal)
        return self.page(
            request,
            "document_upload",
            _("Upload documents"),
            form=form,
            audience=audience,
            questions=outcome.questions,
            limit=readers.MAX_FILE_BYTES // MEGABYTE,
            most=settings.DATA_UPLOAD_MAX_NUMBER_FILES,
        )

    def detail(self, request: HttpRequest, document: Document) -> HttpResponse:
        form = ReplaceForm(request.POST, request.FILES) if request.method == "POST" else ReplaceForm()
        outcome = uploading.Outcome()
        if form.is_valid():
            terms = services.Terms(None, form.cleaned_data["effective_from"], form.cleaned_data["draft"])
            files = [form.cleaned_data["file"]]
            outcome = uploading.receive(files, request.POST, terms, actor=actor(request), target=document)
            if outcome.stored or outcome.skipped:
                _announce(request, outcome)
                return _after_upload(request, self.url("change", document.pk))
            for refusal in outcome.refusals:
                form.add_error("file", refusal)
        context = {"document": document, "form": form, "versions": _history(document), **_drafting(document)}
        context |= _checkup(request, document.versions.searchable().order_by("pk").last())
        return self.page(request, "document", document.title, questions=outcome.questions, **context)

    def draft_rules(self, request: HttpRequest, document: Document) -> HttpResponse:
        if request.method == "POST":
            try:
                proposals.enqueue(document, actor=actor(request))
                messages.success(request, _("The model will read the document. Reload this page to see the result."))
            except Refusal as refusal:
                messages.error(request, str(refusal))
        return redirect(self.url("change", document.pk))

    def audience(self, request: HttpRequest, document: Document) -> HttpResponse:
        form = AudienceForm(request.POST if request.method == "POST" else None, current=document.audience)
        if form.is_valid():
            services.set_audience(document, form.audience(), actor=actor(request))
            messages.success(request, _("The audience is now: %s.") % form.audience())
            return redirect(self.url("change", document.pk))
        return self.page(request, "document_audience", document.title, document=document, audience=form)

    def version(self, request: HttpRequest, document: Document) -> HttpResponse:
        """How the version `?id=` was split. One that is not in force yet can be tried, and published or discarded."""
        row = next((row for row in _history(document) if str(row["version"].pk) == request.GET.get("id")), None)
        if row is None:
            raise Http404
        version, action = row["version"], request.POST.get("action")
        start = StartForm(
            request.POST if action == "publish" else None, initial={"effective_from": version.effective_from}
        )
        question = QuestionForm(request.POST if action == "try" else None)
        finding = None
        try:
            if start.is_valid():
                services.publish_draft(version, start.cleaned_data["effective_from"], actor=actor(request))
                messages.success(request, _("%s was published.") % version.filename)
                return redirect(self.url("change", document.pk))
            if action == "discard":
                services.discard(version, actor=actor(request))
                messages.success(request, _("%s was discarded.") % version.filename)
                return redirect(self.url("changelist"))
            if question.is_valid() and version.can_be_discarded:
                person = viewer(request)
                finding = answers.answer(person, question.cleaned_data["question"], scope.for_draft(person, version))
        except Refusal as refusal:
            messages.error(request, str(refusal))
        passages = Paginator(version.chunks.order_by("position"), PASSAGES_PER_PAGE).get_page(request.GET.get("page"))
        return self.page(
            request,
            "document_version",
            version.shown_title,
            **row,
            **_checkup(request, version),
            start=start,
            question=question,
            finding=finding,
            passages=passages,
        )

    def delete(self, request: HttpRequest, document: Document) -> HttpResponse:
        if request.method != "POST":
            return self.page(request, "document_delete", document.title, document=document)
        services.delete_document(document, actor=actor(request))
        messages.success(request, _("“%s” was deleted.") % document.title)
        return redirect(self.url("changelist"))
