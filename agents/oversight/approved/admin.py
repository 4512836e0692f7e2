from typing import Any

from django.contrib import admin, messages
from django.core.exceptions import ValidationError
from django.db.models import F, QuerySet
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect
from django.urls import reverse
from django.utils.translation import gettext_lazy as _

from agents.models import Run
from agents.oversight.approved import answering, services, watching
from agents.oversight.approved.forms import AnswerForm, CorrectionForm
from agents.oversight.approved.models import ApprovedAnswer, Correction
from agents.oversight.review.masking import Mask
from hrassist.errors import Refusal
from hrassist.system.admin.base import HrAdmin, View, actor, badge, viewer
from hrassist.system.audit import services as audit
from policies import search
from policies.models import Chunk

PASSAGES_FOUND = 5


def _run_of(request: HttpRequest) -> Run | None:
    try:
        pk = request.GET.get("run")
        return get_object_or_404(services.correctable_runs(actor(request)), pk=pk) if pk else None
    except ValidationError:
        raise Http404 from None


def _transcript(run: Run) -> str:
    return reverse("admin:agents_run_change", args=[run.pk])


@admin.register(Correction)
class CorrectionAdmin(HrAdmin):
    heading = _("Corrections")
    introduction = _("What HR sent to employees about an answer. To send one, open the answer’s transcript.")
    empty_text = _("No correction has been sent yet.")
    is_scoped = True

    list_display = ["created_at", "author", "state"]
    ordering = ["-created_at"]

    def routes(self) -> list[tuple[str, View, str]]:
        return [("send/", self.send, "send")]

    def get_queryset(self, request: HttpRequest) -> QuerySet[Correction]:
        return Correction.objects.filter(run__in=services.correctable_runs(actor(request))).select_related("author")

    @admin.display(description=_("Status"))
    def state(self, correction: Correction) -> str:
        return badge(_("Not read yet")) if correction.is_unread else badge(_("Read"), "good")

    def detail(self, request: HttpRequest, correction: Correction) -> HttpResponse:
        return redirect(_transcript(correction.run))

    def send(self, request: HttpRequest) -> HttpResponse:
        if (run := _run_of(request)) is None:
            return redirect(self.url("changelist"))
        form = CorrectionForm(request.POST if request.method == "POST" else None)
        if form.is_valid():
            try:
                services.send_correction(run, form.cleaned_data["text"], actor=actor(request))
            except Refusal as refusal:
                form.add_error(None, str(refusal))
            else:
                messages.success(request, _("The correction was sent."))
                if "approve" in request.POST and actor(request).is_hr:
                    return redirect(f"{reverse('admin:approved_approvedanswer_new')}?run={run.pk}")
                return redirect(_transcript(run))
        audit.record("correction.answer_opened", actor=actor(request), subject=run.conversation, run_id=run.pk)
        mask = Mask(run)
        shown = {"question": mask.text(run.text), "answer": mask.text(run.answer), "transcript": _transcript(run)}
        return self.page(request, "correction", _("Correct an answer"), form=form, **shown)


@admin.register(ApprovedAnswer)
class ApprovedAnswerAdmin(HrAdmin):
    heading = _("Approved answers")
    introduction = _("Your own answers to general questions. The assistant gives them first, word for word.")
    empty_text = _("There are no approved answers yet. Start from a correction, or from a gap.")
    list_button = (_("Write an approved answer"), "new")

    list_display = ["question", "state", "given_to", "approved_at"]
    search_fields = ["question", "other_wordings", "text"]
    search_help_text = _("Question or answer")

    def routes(self) -> list[tuple[str, View, str]]:
        return [("add/", self.detail, "new"), ("<object_id>/retire/", self.retire, "retire")]

    def get_queryset(self, request: HttpRequest) -> QuerySet[ApprovedAnswer]:
        return ApprovedAnswer.objects.with_state().order_by("is_retired", F("is_flagged").desc(), "question", "pk")

    def stored_values(self, answer: ApprovedAnswer | None) -> Any:
        if answer is None:
            return None
        return [super().stored_values(answer), list(answer.sources.order_by("pk").values_list("pk", flat=True))]

    @admin.display(description=_("Status"))
    def state(self, answer: ApprovedAnswer) -> str:
        if answer.is_retired:
            return badge(_("Retired"))
        return badge(_("Source changed"), "warn") if vars(answer)["is_flagged"] else badge(_("In use"), "good")

    @admin.display(description=_("Audience"))
    def given_to(self, answer: ApprovedAnswer) -> str:
        return str(answer.audience)

    def detail(self, request: HttpRequest, answer: ApprovedAnswer | None = None) -> HttpResponse:
        title = answer.question if answer else _("Write an approved answer")
        answer = answer or self._draft(request)
        sources = {source: source.current() for source in answer.sources.all()} if answer.pk else {}
        ticked = [chunk for source, same in sources.items() for chunk in ([same] if same else source.successors())]
        data = request.POST if request.method == "POST" else None
        form = AnswerForm(data, answer, [*ticked, *self._more_passages(request, answer)], ticked)
        if "find" in request.POST:
            form.errors.clear()
        elif form.is_valid():
            try:
                services.approve(answer, form.fill(answer), actor=actor(request))
            except Refusal as refusal:
                form.add_error(None, str(refusal))
            else:
                return self._saved(request, answer)
        changed = [source for source, same in sources.items() if not same]
        return self.page(request, "approved_answer", title, form=form, answer=answer, changed=changed)

    def retire(self, request: HttpRequest, answer: ApprovedAnswer) -> HttpResponse:
        if request.method != "POST":
            return redirect(self.url("change", answer.pk))
        services.retire(answer, actor=actor(request))
        messages.success(request, _("“%s” was retired.") % answer)
        return redirect(self.url("changelist"))

    def _draft(self, request: HttpRequest) -> ApprovedAnswer:
        """The employee's question is never copied: it may describe their circumstances."""
        run = _run_of(request)
        correction = run.corrections.last() if run else None
        return ApprovedAnswer(origin=run, text=services.shown_to(actor(request), correction) if correction else "")

    def _more_passages(self, request: HttpRequest, answer: ApprovedAnswer) -> list[Chunk]:
        """Those already ticked, those that the first answer cited, then the best matches first."""
        ids = [int(pk) for pk in request.POST.getlist("passages")[:50] if pk.isdecimal() and len(pk) < 10]
        if answer.origin and not answer.pk:
            ids += [item["chunk_id"] for item in answer.origin.citations if "chunk_id" in item]
        query = f"{request.POST.get('question', '')} {request.POST.get('text', '')}".strip()
        if "find" in request.POST and query:
            ids += [hit.chunk_id for hit in search.search(viewer(request), query[:500], PASSAGES_FOUND)]
        return sorted(services.passages_in_force().filter(pk__in=ids), key=lambda chunk: ids.index(chunk.pk))

    def _saved(self, request: HttpRequest, answer: ApprovedAnswer) -> HttpResponse:
        messages.success(request, _("“%s” was approved.") % answer)
        watching.check(answer)
        for phrase in answering.unreachable(answer):
            warning = _("“%s” does not read as one policy question, so it will not get this answer. Try other words.")
            messages.warning(request, warning % phrase)
        return redirect(self.url("changelist"))
