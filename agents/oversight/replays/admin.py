from typing import Any

from django.contrib import admin, messages
from django.core.paginator import Paginator
from django.db.models import Count
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect
from django.utils.translation import gettext_lazy as _

from agents.models import Outcome, Run, Step
from agents.oversight.cases import confidential
from agents.oversight.replays import comparing, services
from agents.oversight.replays.models import Comparison, Replay
from agents.oversight.review.masking import Mask, steps_read
from hrassist.errors import Refusal
from hrassist.language_model.models import Connection
from hrassist.system.admin.base import HrAdmin, View, actor, badge
from hrassist.system.audit import services as audit

Finding = Comparison.Finding

PER_PAGE = 20
TONES = {Finding.RIGHT_DIFFERS: "bad", Finding.WRONG_DIFFERS: "info", Finding.FAILED: "bad"}
TONES |= {Finding.STILL_WRONG: "warn", Finding.STILL_RIGHT: "good"}
OUTCOMES = dict([*Outcome.choices, *Run.Status.choices])


@admin.register(Replay)
class ReplayAdmin(HrAdmin):
    heading = _("Replays")
    introduction = _("After changing a document, a rule or the model, ask the reviewed questions again and compare.")
    empty_text = _("Nothing has been replayed yet. Every answer marked right or wrong is in the regression set.")
    list_button = (_("Replay reviewed answers"), "new")

    list_display = ["__str__", "state", "created_at", "tokens"]

    def stored_values(self, replay: Replay | None) -> None:
        """A replay changes by itself while it runs, and its buttons overwrite nothing."""

    def routes(self) -> list[tuple[str, View, str]]:
        return [("new/", self.new, "new")]

    @admin.display(description=_("Status"), ordering="status")
    def state(self, replay: Replay) -> str:
        return badge(replay.get_status_display(), {"done": "good", "paused": "warn"}.get(replay.status, "info"))

    def new(self, request: HttpRequest) -> HttpResponse:
        wanted = request.GET.get("connection")
        on = next((each for each in Connection.objects.all() if str(each.pk) == wanted), None)
        if wanted and on is None:
            raise Http404
        if request.method == "POST":
            try:
                return redirect(self.url("change", services.start(actor=actor(request), on=on).pk))
            except Refusal as refusal:
                messages.error(request, str(refusal))
        count = services.regression_set().filter(pk__in=confidential.readable_runs(actor(request)).values("pk")).count()
        limits = {"most": services.MAX_ANSWERS, "kept": services.KEPT_REPLAYS}
        return self.page(request, "replay_new", _("Replay reviewed answers"), count=count, on=on, **limits)

    def detail(self, request: HttpRequest, replay: Replay) -> HttpResponse:
        if request.method == "POST":
            try:
                self._act(request, replay)
            except Refusal as refusal:
                messages.error(request, str(refusal))
            return redirect(request.get_full_path())
        readable = services.readable_comparisons(actor(request)).filter(replay=replay)
        counts = dict(readable.order_by("finding").values_list("finding").annotate(Count("pk")))
        total, waiting = sum(counts.values()), counts.pop(Finding.WAITING, 0)
        is_running = replay.status == Replay.Status.RUNNING
        shown = readable.none() if is_running else readable.exclude(finding=Finding.WAITING)
        shown = shown.select_related("run__conversation__user__employee", "run__expectation")
        pages = Paginator(shown.prefetch_related("run__corrections"), PER_PAGE).get_page(request.GET.get("page"))
        if rows := [_row(comparison) for comparison in pages]:
            audit.record("regression.opened", actor=actor(request), subject=replay, answers=len(rows))
        response = self.page(
            request,
            "replay",
            _("Replay %d") % replay.pk,
            replay=replay,
            state=self.state(replay),
            total=total,
            done=total - waiting,
            facts=[(Finding(finding).label, count) for finding, count in counts.items()],
            rows=rows,
            pages=pages,
        )
        if is_running:
            response["Refresh"] = "5"
        return response

    def _act(self, request: HttpRequest, replay: Replay) -> None:
        user, action = actor(request), request.POST.get("action")
        if action == "pause":
            services.pause(replay, actor=user)
        elif action == "resume":
            services.resume(replay, actor=user)
        elif action in ("accept", "drop", "restore"):
            if not (pk := request.POST.get("comparison", "")).isdecimal() or len(pk) > 18:
                raise Http404
            comparison = get_object_or_404(services.readable_comparisons(user), replay=replay, pk=pk)
            if action == "accept":
                services.accept(comparison, actor=user)
            else:
                services.set_dropped(comparison, action == "drop", actor=user)


def _mask(comparison: Comparison) -> Mask:
    """It also knows what only the replay read, and what only the replay cited."""
    stored, both = comparison.run, [said for said in (comparison.before, comparison.after) if said]
    quoted = [{"passage": quote} for said in both for place, quote in said["sources"]]
    run = Run(conversation=stored.conversation, text=stored.text, citations=[*stored.citations, *quoted])
    return Mask(run, [*steps_read(stored), *(Step(**step) for said in both for step in said["readings"])])


def _row(comparison: Comparison) -> dict[str, Any]:
    run, before, after = comparison.run, comparison.before, comparison.after
    mask, finding, expectation = _mask(comparison), Finding(comparison.finding), getattr(run, "expectation", None)
    correction = max(run.corrections.all(), key=lambda item: item.pk, default=None)
    row: dict[str, Any] = {
        "comparison": comparison,
        "badge": badge(finding.label, TONES.get(finding, "")),
        "question": mask.text(run.text),
        "correction": mask.written(correction.text) if correction else "",
        "is_dropped": bool(expectation and expectation.is_dropped),
    }
    if not (before and after and (changes := comparing.changes(before, after))):
        return row
    old, new = (comparing.plain(mask.text(said["answer"])) for said in (before, after))
    facts: list[tuple[Any, Any]] = []
    if "outcome" in changes:
        facts.append((_("Outcome"), f"{OUTCOMES[before['outcome']]} → {OUTCOMES[after['outcome']]}"))
    if "figures" in changes:
        gone, come = (" · ".join(comparing.figures_only_in(*pair)) for pair in ((old, new), (new, old)))
        facts.append(
            (_("Figures"), f"{gone or '–'} → {come or '–'}" if gone or come else _("A hidden figure changed."))
        )
    for label, one, other in ((_("No longer cited"), before, after), (_("Now cited"), after, before)):
        sources = [source for source in one["sources"] if source not in other["sources"]]
        facts += [(label, mask.names(f"{place}: “{quote}”")) for place, quote in sources]
    if correction and comparing.plain(correction.text) in comparing.plain(after["answer"]):
        facts.append((_("Correction"), _("The new answer gives it.")))
    return row | {"facts": facts, "pieces": comparing.diff(old, new)}
