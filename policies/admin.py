from typing import Any

from django import forms
from django.contrib import admin, messages
from django.core.files.uploadedfile import UploadedFile
from django.db.models import Count, OuterRef, QuerySet, Subquery
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.utils.html import format_html
from django.utils.text import Truncator
from django.utils.translation import gettext_lazy as _

from hrassist.admin.base import HrAdmin, View, actor, badge, viewer
from hrassist.admin.filters import choice_filter
from hrassist.admin.uploads import MEGABYTE, SeveralFilesField, SeveralFilesInput, read_upload
from hrassist.errors import Refusal
from policies import readers, services
from policies.models import Document, Version

ACCEPT = ",".join(readers.READERS)
TONES: dict[str, str] = {
    Version.Status.WAITING: "info",
    Version.Status.INDEXING: "info",
    Version.Status.READY: "good",
    Version.Status.FAILED: "bad",
}
PENDING = (Version.Status.WAITING, Version.Status.INDEXING)


def with_status(documents: QuerySet[Document]) -> QuerySet[Any]:
    """Each document with the `status`, `note` and time `uploaded` of its newest version."""
    newest = Version.objects.filter(document=OuterRef("pk")).order_by("-pk")[:1]
    return documents.annotate(
        status=Subquery(newest.values("status")),
        note=Subquery(newest.values("note")),
        filename=Subquery(newest.values("filename")),
        uploaded=Subquery(newest.values("created_at")),
    )


def status_badge(status: str | None) -> str:
    return badge(Version.Status(status).label, TONES.get(status, "")) if status else ""


class UploadForm(forms.Form):
    documents = SeveralFilesField(
        label=_("Files"),
        widget=SeveralFilesInput({"accept": ACCEPT}),
        allow_empty_file=True,
        error_messages={"required": _("Choose at least one file.")},
    )


class ReplaceForm(forms.Form):
    file = forms.FileField(label=_("New version"), widget=forms.FileInput({"accept": ACCEPT}), allow_empty_file=True)


@admin.register(Document)
class DocumentAdmin(HrAdmin):
    heading = _("Policy documents")
    introduction = _("The assistant answers from the documents marked Ready, and cites them.")
    empty_text = _("There are no documents yet. Upload your handbook or policies to begin.")
    list_button = (_("Upload documents"), "upload")

    list_display = ["title", "file", "indexing", "last_upload"]
    list_filter = [choice_filter("status", _("Status"), [c for c in Version.Status.choices if c[0] != "replaced"])]
    search_fields = ["title", "source"]
    search_help_text = _("Title or file name")
    ordering = ["title"]

    def get_queryset(self, request: HttpRequest) -> QuerySet[Document]:
        return with_status(Document.objects.visible_to(viewer(request)))

    def routes(self) -> list[tuple[str, View, str]]:
        return [("upload/", self.upload, "upload"), ("<object_id>/delete/", self.delete, "delete")]

    @admin.display(description=_("File"))
    def file(self, document: Any) -> str:
        return document.filename

    @admin.display(description=_("Status"), ordering="status")
    def indexing(self, document: Any) -> str:
        return format_html(
            '<div{}>{}<span class="hr-quiet hr-wrap">{}</span></div>',
            " data-pending" if document.status in PENDING else "",
            status_badge(document.status),
            Truncator(document.note or "").chars(160),
        )

    @admin.display(description=_("Uploaded"), ordering="uploaded")
    def last_upload(self, document: Any) -> Any:
        return document.uploaded

    def upload(self, request: HttpRequest) -> HttpResponse:
        form = UploadForm(request.POST, request.FILES) if request.method == "POST" else UploadForm()
        if form.is_valid():
            files = form.cleaned_data["documents"]
            names = [file.name for file in files]
            if twice := next((name for name in names if names.count(name) > 1), None):
                form.add_error("documents", _("Two of the files are named %s; rename one.") % twice)
            elif sum(self._store(request, file, self._source_for(request, file.name)) for file in files):
                return redirect(self.url("changelist"))
        limit = readers.MAX_FILE_BYTES // MEGABYTE
        return self.page(request, "document_upload", _("Upload documents"), form=form, limit=limit)

    def _source_for(self, request: HttpRequest, filename: str) -> str:
        """A name that the list shows replaces that document, even one that was first imported from a folder."""
        documents = with_status(Document.objects.visible_to(viewer(request)))
        namesakes = list(documents.filter(filename=filename).values_list("source", flat=True)[:2])
        return namesakes[0] if len(namesakes) == 1 else filename

    def detail(self, request: HttpRequest, document: Document) -> HttpResponse:
        form = ReplaceForm(request.POST, request.FILES) if request.method == "POST" else ReplaceForm()
        if form.is_valid():
            self._store(request, form.cleaned_data["file"], document.source)
            return redirect(self.url("change", document.pk))
        versions = document.versions.annotate(passages=Count("chunks")).order_by("-pk")
        return self.page(
            request,
            "document",
            document.title,
            document=document,
            form=form,
            versions=[
                {"version": each, "badge": status_badge(each.status), "pending": each.status in PENDING}
                for each in versions
            ],
        )

    def delete(self, request: HttpRequest, document: Document) -> HttpResponse:
        if request.method != "POST":
            return self.page(request, "document_delete", document.title, document=document)
        services.delete_document(document, actor=actor(request))
        messages.success(request, _("“%s” was deleted.") % document.title)
        return redirect(self.url("changelist"))

    def _store(self, request: HttpRequest, file: UploadedFile, source: str) -> bool:
        try:
            data = read_upload(file, readers.MAX_FILE_BYTES)
            services.upload(source, str(file.name), data, actor=actor(request))
        except Refusal as refusal:
            messages.error(request, str(refusal))
            return False
        messages.success(request, _("%s was uploaded.") % file.name)
        return True
