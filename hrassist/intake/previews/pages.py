"""The steps of an import in the admin: upload, columns, preview, confirm."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.utils.translation import gettext as _
from django_stubs_ext import StrOrPromise

from hrassist.errors import Held, Refusal
from hrassist.intake.imports import remembered
from hrassist.intake.imports.models import Upload
from hrassist.intake.previews import deciding, services, wording
from hrassist.intake.previews.forms import AnswersForm, ColumnsForm, UploadForm, answers_in_words
from hrassist.intake.previews.sheets import Sheet
from hrassist.system.admin.base import HrAdmin, View, actor
from hrassist.system.admin.uploads import MEGABYTE, read_upload

# Below the command's limit, because the import runs while the browser waits.
MAX_UPLOAD_BYTES = 50 * MEGABYTE
NOTICES_AFTERWARDS = 3


@dataclass
class ImportPages:
    admin: HrAdmin
    kind: str
    title: StrOrPromise
    introduction: StrOrPromise

    ROUTE_NAMES = ("import", "import_columns", "import_preview")

    def routes(self) -> list[tuple[str, View, str]]:
        return [
            ("import/", self.upload, "import"),
            ("import/columns/", self._step(self.columns), "import_columns"),
            ("import/preview/", self._step(self.preview), "import_preview"),
        ]

    def upload(self, request: HttpRequest) -> HttpResponse:
        form = UploadForm(request.POST, request.FILES) if request.method == "POST" else UploadForm()
        if form.is_valid():
            file = form.cleaned_data["file"]
            try:
                data, worksheet = read_upload(file, MAX_UPLOAD_BYTES), form.cleaned_data["worksheet"]
                upload = services.receive(self.kind, data, file.name, worksheet, actor=actor(request))
                return redirect(self._url("columns", upload))
            except Refusal as refusal:
                form.add_error("file", wording.without_options(str(refusal)))
        waiting = services.waiting(self.kind, actor(request)).order_by("-created_at")
        unfinished = [(upload, self._url("columns", upload)) for upload in waiting]
        limit = MAX_UPLOAD_BYTES // MEGABYTE
        return self._page(request, "upload", form=form, introduction=self.introduction, limit=limit, waiting=unfinished)

    def columns(self, request: HttpRequest, upload: Upload, sheet: Sheet) -> HttpResponse:
        form = ColumnsForm(upload, sheet, request.POST if request.method == "POST" else None)
        if form.is_valid():
            services.choose(upload, sheet.corrections_giving(form.chosen()), form.answers())
            return redirect(self._url("preview", upload))
        return self._columns_page(request, upload, sheet, form)

    def preview(self, request: HttpRequest, upload: Upload, sheet: Sheet) -> HttpResponse:
        answering = "answer" in request.POST
        answers = AnswersForm({**upload.answers, "currency": request.POST.get("currency")} if answering else None)
        if answers.is_valid():
            services.choose(upload, upload.corrections, answers.answers())
            return redirect(self._url("preview", upload))
        if "confirm" in request.POST:
            return self._confirm(request, upload, sheet)
        try:
            plan = services.preview(upload, sheet, actor=actor(request), decisions=deciding.decisions(request.GET))
        except Refusal as refusal:
            form = ColumnsForm(upload, sheet)
            problem = wording.without_options(str(refusal))
            return self._columns_page(request, upload, sheet, form, problem=problem, asked=form.asked_by(refusal))
        columns = sheet.columns(upload.corrections)
        return self._page(
            request,
            "preview",
            upload=upload,
            columns=columns,
            columns_url=self._url("columns", upload),
            answers=answers_in_words(upload.answers),
            currency=answers["currency"],
            **wording.describe(plan, columns),
        )

    def _confirm(self, request: HttpRequest, upload: Upload, sheet: Sheet) -> HttpResponse:
        revision, link_logins = request.POST.get("revision", ""), "link_logins" in request.POST
        try:
            plan = services.confirm(
                upload,
                sheet,
                revision=revision,
                link_logins=link_logins,
                actor=actor(request),
                decisions=deciding.decisions(request.POST),
                accepted=deciding.accepted(request.POST),
            )
        except Held:
            messages.error(request, _("Nothing was imported: this file needs your decision, further down this page."))
            return redirect(f"{self._url('preview', upload)}&{deciding.as_query(request.POST)}")
        except Refusal as refusal:
            messages.error(request, wording.without_options(str(refusal)))
            return redirect(self._url("preview", upload))
        counts = ", ".join(f"{label.lower()}: {count:,}" for label, count in wording.describe(plan, [])["counts"])
        messages.success(request, _("%(file)s was imported (%(counts)s).") % {"file": upload, "counts": counts})
        # The first notices tell of leavers, and some of those arise only when the file is applied.
        for notice in plan.notices[:NOTICES_AFTERWARDS]:
            messages.info(request, wording.without_options(notice))
        return redirect(self.admin.url("changelist"))

    def _step(self, view: Callable[[HttpRequest, Upload, Sheet], HttpResponse]) -> View:
        def step(request: HttpRequest) -> HttpResponse:
            try:
                upload = services.find(self.kind, request.GET.get("upload", ""), actor=actor(request))
                if "cancel" not in request.POST:
                    return view(request, upload, services.sheet_of(upload))
                services.discard(upload)
                messages.info(request, _("The file was deleted, and nothing was imported."))
            except Refusal as refusal:
                messages.warning(request, wording.without_options(str(refusal)))
            return redirect(self.admin.url("import"))

        return step

    def _columns_page(
        self, request: HttpRequest, upload: Upload, sheet: Sheet, form: ColumnsForm, **context: Any
    ) -> HttpResponse:
        saved = remembered.find(self.kind, sheet.table.headers)
        action = self._url("columns", upload)
        return self._page(request, "columns", upload=upload, form=form, saved=saved, action=action, **context)

    def _page(self, request: HttpRequest, step: str, **context: Any) -> HttpResponse:
        return self.admin.page(request, f"import_{step}", self.title, step=step, **context)

    def _url(self, step: str, upload: Upload) -> str:
        return f"{self.admin.url(f'import_{step}')}?upload={upload.pk}"
