"""Transcripts: a list with one row for each question, and the conversation around a question as a timeline."""

from typing import Any

from django.contrib import admin, messages
from django.core.paginator import Paginator
from django.db import transaction
from django.db.models import QuerySet
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.template.response import TemplateResponse
from django.urls import reverse
from django.utils.html import format_html
from django.utils.http import urlencode
from django.utils.text import Truncator
from django.utils.translation import gettext_lazy as _
from django.views.decorators.http import require_POST

from agents.models import Outcome, Run
from agents.oversight.cases import confidential
from agents.oversight.dashboard import figures
from agents.oversight.review import passes, queue, search, services, story
from agents.oversight.review.masking import Mask
from agents.oversight.review.models import Reason, Review
from agents.oversight.review.paging import NearPaginator
from hrassist.accounts.models import User
from hrassist.errors import Refusal
from hrassist.system.admin.base import HrAdmin, View, actor, badge
from hrassist.system.admin.filters import BarFilter, choice_filter, date_filters
from hrassist.system.audit import services as audit

QUESTIONS_PER_PAGE = 20
TONES: dict[str, str] = {
    Outcome.ANSWERED: "good",
    Outcome.NOT_FOUND: "warn",
    Outcome.DENIED: "info",
    Outcome.ESCALATED: "bad",
    Run.Status.FAILED: "bad",
    Run.Feedback.UP: "good",
    Run.Feedback.DOWN: "bad",
    Review.Verdict.RIGHT: "good",
    Review.Verdict.WRONG: "bad",
}


def reviewable_by(user: User) -> QuerySet[Run]:
    """The runs that this person may review. Every list, count and transcript starts here."""
    return confidential.listed_runs(user)


def preview(run: Run) -> str:
    """The question as lists show it. A matter referred to a person is read only by opening it, which is logged."""
    if run.conversation.is_confidential:
        return str(_("Confidential: open to read"))
    if run.outcome == Outcome.ESCALATED:
        return str(_("Personal matter: open to read"))
    return Truncator(" ".join(Mask(run).text(run.text).split())).chars(110)


def transcript_url(run: Run, only: Reason | None = None) -> str:
    """`only` keeps the reviewer among the runs of one reason."""
    return f"{reverse('admin:agents_run_change', args=[run.pk])}{_among(only)}#run-{run.pk}"


def chosen_reason(request: HttpRequest) -> Reason | None:
    return Reason(request.GET["among"]) if request.GET.get("among") in Reason.values else None


def _among(only: Reason | None) -> str:
    return f"?among={only}" if only else ""


def outcome_badge(run: Run) -> str:
    if run.status == Run.Status.DONE and run.outcome:
        return badge(run.get_outcome_display(), TONES.get(run.outcome, ""))
    return badge(run.get_status_display(), TONES.get(run.status, ""))


def feedback_badge(run: Run) -> str:
    return badge(run.get_feedback_display(), TONES[run.feedback]) if run.feedback else ""


def verdict_badge(run: Run) -> str:
    review = getattr(run, "review", None)
    return badge(review.get_verdict_display(), TONES[review.verdict]) if review and review.verdict else ""


class ConfidentialFilter(BarFilter):
    title = _("Confidential")
    parameter_name = "confidential"

    def lookups(self, request: HttpRequest, model_admin: Any) -> list[tuple[str, Any]]:
        return [("yes", _("Yes")), ("no", _("No"))]

    def queryset(self, request: HttpRequest, queryset: QuerySet[Run]) -> QuerySet[Run]:
        return queryset.filter(conversation__is_confidential=self.value() == "yes") if self.value() else queryset


class DashboardFilter(BarFilter):
    title = _("On the dashboard")
    parameter_name = "counted"

    def lookups(self, request: HttpRequest, model_admin: Any) -> list[tuple[str, Any]]:
        return [(str(days), _("The past %d days") % days) for days in figures.PERIODS]

    def queryset(self, request: HttpRequest, queryset: QuerySet[Run]) -> QuerySet[Run]:
        days = next((days for days in figures.PERIODS if str(days) == self.value()), None)
        return figures.counted(queryset, actor(request), days) if days else queryset


@admin.register(Run)
class TranscriptAdmin(HrAdmin):
    heading = _("Transcripts")
    introduction = _("Every question put to the assistant. Opening a transcript is recorded in the audit trail.")
    empty_text = _("Nobody has asked a question yet.")
    is_scoped = True

    list_display = ["question", "result", "rating", "verdict", "created_at"]
    list_display_links = None
    list_filter = [
        choice_filter("outcome", _("Outcome"), Outcome.choices),
        choice_filter("feedback", _("Feedback"), Run.Feedback.choices),
        choice_filter("reasoner", _("Reasoner"), Run.Reasoner.choices),
        choice_filter("status", _("Status"), Run.Status.choices),
        choice_filter("review__verdict", _("Review"), Review.Verdict.choices),
        *date_filters("created_at"),
        DashboardFilter,
        ConfidentialFilter,
    ]
    search_fields = ["text"]
    search_help_text = _("Words in the question or answer")
    ordering = ["-created_at"]
    # Any other order would sort the whole history.
    sortable_by = ["created_at"]
    list_max_show_all = 0
    change_list_template = "admin/hr/transcript_list.html"

    def get_queryset(self, request: HttpRequest) -> QuerySet[Run]:
        return reviewable_by(actor(request)).select_related("conversation__user__employee", "review__reviewer")

    def stored_values(self, run: Run | None) -> Any:
        if run is None:
            return None
        review = getattr(run, "review", None) or Review()
        return [review.verdict, review.comment, review.assignee_id]

    def get_search_results(
        self, request: HttpRequest, queryset: QuerySet[Run], search_term: str
    ) -> tuple[QuerySet[Run], bool]:
        has_reason = passes.holds(request, passes.to_search(search_term))
        return search.matching(queryset, search_term, has_reason=has_reason), False

    def get_paginator(self, request: HttpRequest, queryset: Any, per_page: int, *args: Any, **kwargs: Any) -> Any:
        return NearPaginator(queryset, per_page, request.GET.get("p", ""))

    def changelist_view(self, request: HttpRequest, extra_context: dict[str, Any] | None = None) -> TemplateResponse:
        query = request.GET.get("q", "")
        context = {
            "has_reason": passes.holds(request, passes.to_search(query)),
            "has_figure": search.has_figure(query),
            "is_read_only": self.is_read_only(request),
        }
        return super().changelist_view(request, context)

    def get_list_filter(self, request: HttpRequest) -> list[Any]:
        sees_both = actor(request).is_hr and actor(request).is_confidential_hr
        return [spec for spec in self.list_filter if sees_both or spec is not ConfidentialFilter]

    @admin.display(description=_("Question"))
    def question(self, run: Run) -> str:
        return format_html('<a class="hr-link hr-wrap" href="{}">{}</a>', transcript_url(run), preview(run))

    @admin.display(description=_("Outcome"))
    def result(self, run: Run) -> str:
        return outcome_badge(run)

    @admin.display(description=_("Feedback"))
    def rating(self, run: Run) -> str:
        return feedback_badge(run)

    @admin.display(description=_("Review"))
    def verdict(self, run: Run) -> str:
        return verdict_badge(run)

    def routes(self) -> list[tuple[str, View, str]]:
        return [
            ("search/", require_POST(self.search_with_reason), "search"),
            ("<object_id>/exchanges/", self.exchanges, "exchanges"),
            ("<object_id>/confidential/", require_POST(self.make_confidential), "confidential"),
            ("<object_id>/reveal/", require_POST(self.reveal), "reveal"),
            ("<object_id>/review/", require_POST(self.review), "review"),
            ("<object_id>/next/", self.next_in_queue, "next"),
        ]

    def search_with_reason(self, request: HttpRequest) -> HttpResponse:
        query = request.POST.get("q", "").replace("\0", "")[: search.MAX_CHARACTERS].strip()
        try:
            services.allow_search(query, request.POST.get("reason", ""), actor=actor(request))
            passes.grant(request, passes.to_search(query))
        except Refusal as refusal:
            messages.error(request, str(refusal))
        return redirect(f"{self.url('changelist')}?{urlencode({'q': query})}")

    def make_confidential(self, request: HttpRequest, run: Run) -> HttpResponse:
        confidential.mark(run.conversation, actor=actor(request))
        messages.success(request, _("The conversation and its cases were moved to confidential HR."))
        return redirect(self.url("changelist"))

    def reveal(self, request: HttpRequest, run: Run) -> HttpResponse:
        try:
            if "hide" in request.POST:
                passes.give_up(request, passes.to_conversation(run))
            else:
                services.reveal(run, request.POST.get("reason", ""), actor=actor(request))
                passes.grant(request, passes.to_conversation(run))
        except Refusal as refusal:
            messages.error(request, str(refusal))
        return redirect(transcript_url(run, chosen_reason(request)).partition("#")[0])

    def review(self, request: HttpRequest, run: Run) -> HttpResponse:
        """Saves the review form. Marking an answer right also moves on; a wrong one stays open to be corrected."""
        form, user = request.POST, actor(request)
        try:
            with transaction.atomic():
                # Only a changed comment is saved: the form shows it masked.
                if form.get("comment", "").split() != form.get("comment_shown", "").split():
                    services.comment(run, form.get("comment", ""), actor=user)
                if "take" in form:
                    services.assign(run, user, actor=user)
                elif form.get("assignee", "") != form.get("assignee_shown", ""):
                    services.assign(run, _assignee(run, form.get("assignee", "")), actor=user)
                if "verdict" in form:
                    services.mark(run, form["verdict"], actor=user)
        except Refusal as refusal:
            messages.error(request, str(refusal))
            return self.detail(request, run, draft=form.get("comment"))
        if form.get("verdict") == Review.Verdict.RIGHT or "next" in form:
            return self.next_in_queue(request, run)
        return redirect(transcript_url(run, chosen_reason(request)))

    def next_in_queue(self, request: HttpRequest, run: Run) -> HttpResponse:
        only = chosen_reason(request)
        if following := queue.Queue(actor(request), only).next_after(run):
            return redirect(transcript_url(following, only))
        messages.success(request, _("You have reached the end of the queue."))
        has_queue = actor(request).is_reviewer or actor(request).has_perm("review.view_review")
        return redirect("admin:review_review_changelist" if has_queue else self.url("changelist"))

    def exchanges(self, request: HttpRequest, run: Run) -> HttpResponse:
        """One step's requests to the model. They are long, so the transcript only links to them."""
        step = next((step for step in run.steps.all() if str(step.number) == request.GET.get("step")), None)
        if step is None:
            raise Http404
        mask = passes.mask_for(request, run).of(run)
        details: dict[str, Any] = {"run_id": run.pk, "step": step.number, "is_revealed": mask.is_revealed}
        audit.record("transcript.opened", actor=actor(request), subject=run.conversation, **details)
        return self.page(
            request,
            "exchanges",
            _("Step %(number)d: sent to the model and received") % {"number": step.number},
            step=step,
            mask=mask,
            transcript=transcript_url(run),
            exchanges=[story.exchange(each, mask) for each in step.exchanges.all()],
        )

    def detail(self, request: HttpRequest, run: Run, draft: str | None = None) -> HttpResponse:
        conversation, user, only = run.conversation, actor(request), chosen_reason(request)
        runs = self.get_queryset(request).filter(conversation=conversation).order_by("created_at", "pk")
        number = request.GET.get("page") or runs.filter(created_at__lt=run.created_at).count() // QUESTIONS_PER_PAGE + 1
        page = Paginator(runs.prefetch_related("steps", "proposals", "flags"), QUESTIONS_PER_PAGE).get_page(number)
        mask = passes.mask_for(request, run).of(run)
        audit.record("transcript.opened", actor=user, subject=conversation, run_id=run.pk, is_revealed=mask.is_revealed)
        return self.page(
            request,
            "transcript",
            mask.name if mask.is_revealed else _("Transcript"),
            conversation=conversation,
            mask=mask,
            employee=getattr(conversation.user, "employee", None) if user.is_hr and mask.is_revealed else None,
            move_url=self.url("confidential", run.pk),
            page=page,
            turns=[_turn(each, mask.of(each), only) for each in page],
            opened=run,
            among=_among(only),
            draft=draft,
            is_own=conversation.user_id == user.pk,
            is_read_only=self.is_read_only(request),
            may_review=services.may_review(user, run),
            reviewers=services.reviewers(conversation),
            minutes=passes.MINUTES,
        )


def _assignee(run: Run, key: str) -> User | None:
    chosen = next((user for user in services.reviewers(run.conversation) if str(user.pk) == key), None)
    if key and chosen is None:
        raise Refusal(_("That person cannot review this answer. Choose someone else."))
    return chosen


def _turn(run: Run, mask: Mask, only: Reason | None) -> dict[str, Any]:
    review = getattr(run, "review", None)
    return {
        **story.turn(run, mask),
        "url": transcript_url(run, only),
        "outcome": outcome_badge(run),
        "feedback": feedback_badge(run),
        "verdict": verdict_badge(run),
        "reasons": queue.reasons(run),
        "review": review,
        "comment": mask.written(review.comment) if review else "",
    }
