"""Replaying the reviewed answers. Each is compared outside any transaction and stored by itself, so work can resume."""

import logging
import time
from datetime import datetime, timedelta
from typing import Any

from django.db import IntegrityError, InterfaceError, OperationalError, transaction
from django.db.models import F, QuerySet
from django.utils import timezone
from django.utils.translation import gettext as _

from agents.core import metering
from agents.models import Proposal, Run
from agents.oversight.cases import confidential
from agents.oversight.replays import comparing
from agents.oversight.replays.models import Comparison, Expectation, Replay
from agents.oversight.replays.rehearsal import Confirmation, Rehearsal
from hrassist.accounts.models import User
from hrassist.celery import queue_after_commit
from hrassist.errors import Refusal
from hrassist.language_model import in_use
from hrassist.language_model.models import Connection
from hrassist.ml.llm import servers
from hrassist.system.audit import services as audit

logger = logging.getLogger(__name__)
Finding = Comparison.Finding

MAX_ANSWERS = 2000
KEPT_REPLAYS = 10
MAX_ATTEMPTS = 3
# A task then gives way, so that an uploaded document never waits long behind a replay.
TASK_SECONDS = 15
LEASE = timedelta(minutes=5)


def regression_set() -> QuerySet[Run]:
    reviewed = Run.objects.filter(review__verdict__in=("right", "wrong"), conversation__is_confidential=False)
    return reviewed.exclude(expectation__is_dropped=True)


def readable_comparisons(user: User) -> QuerySet[Comparison]:
    runs = confidential.readable_runs(user).filter(conversation__is_confidential=False)
    return Comparison.objects.filter(run__in=runs.values("pk"))


def start(*, actor: User | None, in_background: bool = True, on: Connection | None = None) -> Replay:
    """An `actor` of None is the command line. `on` answers in place of the model in use."""
    _require_hr(actor)
    latest = list(regression_set().order_by("-review__reviewed_at").values_list("pk", flat=True)[:MAX_ANSWERS])
    if not latest:
        raise Refusal(_("There is nothing to replay yet. Mark some answers right or wrong first."))
    try:
        with transaction.atomic():
            replay = Replay.objects.create(lease_until=_lease_end(), connection=on, model_tried=str(on or ""))
            Comparison.objects.bulk_create([Comparison(replay=replay, run_id=pk) for pk in latest], batch_size=500)
            Replay.objects.filter(pk__in=list(Replay.objects.values_list("pk", flat=True)[KEPT_REPLAYS:])).delete()
            tried: dict[str, Any] = {"model": replay.model_tried} if on else {}
            audit.record("regression.replayed", actor=actor, subject=replay, answers=len(latest), **tried)
            if in_background:
                _enqueue(replay.pk)
    except IntegrityError:
        raise Refusal(_("A replay is already running. Wait for it, or pause it.")) from None
    return replay


def pause(replay: Replay, *, actor: User | None, note: str = "") -> None:
    _require_hr(actor)
    Replay.objects.filter(pk=replay.pk, status=Replay.Status.RUNNING).update(status=Replay.Status.PAUSED, note=note)


def resume(replay: Replay, *, actor: User | None, in_background: bool = True) -> None:
    _require_hr(actor)
    paused = Replay.objects.filter(pk=replay.pk, status=Replay.Status.PAUSED)
    try:
        with transaction.atomic():
            if paused.update(status=Replay.Status.RUNNING, note="", lease_until=_lease_end()) and in_background:
                _enqueue(replay.pk)
    except IntegrityError:
        raise Refusal(_("A replay is already running. Wait for it, or pause it.")) from None


def work_for_a_while(replay_id: int) -> None:
    until = time.monotonic() + TASK_SECONDS
    while compare_next(replay_id):
        if time.monotonic() > until:
            _enqueue(replay_id)
            return


def requeue_stalled() -> None:
    """Ring again for a replay whose task was lost or whose worker died."""
    stalled = Replay.objects.filter(status=Replay.Status.RUNNING, lease_until__lt=timezone.now())
    for pk in list(stalled.values_list("pk", flat=True)):
        if stalled.filter(pk=pk).update(lease_until=_lease_end()):
            _enqueue(pk)


def compare_next(replay_id: int) -> bool:
    """False once the replay is done or paused. Two workers on one replay at worst answer a question twice."""
    running = Replay.objects.filter(pk=replay_id, status=Replay.Status.RUNNING)
    if not running.update(lease_until=_lease_end()):
        return False
    waiting = Comparison.objects.filter(replay=replay_id, finding=Finding.WAITING)
    if (comparison := waiting.first()) is None:
        running.update(status=Replay.Status.DONE)
        return False
    if (replay := running.select_related("connection").first()) is None:
        return False
    with servers.trying(in_use.server_of(replay.connection) if replay.connection else None):
        if cause := _reason_to_pause(replay):
            running.update(status=Replay.Status.PAUSED, note=cause)
            return False
        this = waiting.filter(pk=comparison.pk)
        if this.filter(attempts=comparison.attempts).update(attempts=F("attempts") + 1):
            this.update(**_compare(comparison))
    return True


def _reason_to_pause(replay: Replay) -> str:
    if replay.model_tried and replay.connection is None:
        return _("The model that this replay tries has been removed.")
    return metering.limit_reached(None) if servers.is_connected() else ""


def _compare(comparison: Comparison) -> dict[str, Any]:
    runs = regression_set().select_related("conversation__user__employee", "review", "expectation")
    if (run := runs.filter(pk=comparison.run_id).first()) is None:
        return {"finding": Finding.SKIPPED, "note": _("It has left the regression set.")}
    if not run.conversation.user.is_active:
        return {"finding": Finding.SKIPPED, "note": _("The asker’s account is switched off.")}
    if _led_to_a_booking(run):
        return {"finding": Finding.SKIPPED, "note": _("What it offered was booked, so it cannot be offered again.")}
    failed = {"finding": Finding.FAILED, "note": _("Something went wrong on our side; the server’s log says what.")}
    if comparison.attempts >= MAX_ATTEMPTS:
        logger.error("Giving up on replaying run %s: it was begun %d times and never finished", run.pk, MAX_ATTEMPTS)
        return failed
    rehearsal = Rehearsal(run)
    try:
        again = rehearsal.answer()
    except Confirmation:
        return {"finding": Finding.SKIPPED, "note": _("A yes or no, a choice or an edited card is never replayed.")}
    except (OperationalError, InterfaceError):
        raise  # The database is away: the lease runs out and the question is taken again.
    except Exception:
        logger.exception("Replaying run %s failed", run.pk)
        return failed
    finally:
        if rehearsal.tokens:
            Replay.objects.filter(pk=comparison.replay_id).update(tokens=F("tokens") + rehearsal.tokens)
    (before, was_right), after = _expected(run), comparing.said_by(again.run, again.steps)
    if changes := comparing.changes(before, after):
        finding = Finding.RIGHT_DIFFERS if was_right else Finding.WRONG_DIFFERS
    else:
        finding = Finding.STILL_RIGHT if was_right else Finding.STILL_WRONG
    stood_in = again.run.reasoner == Run.Reasoner.FALLBACK
    note = _("The language model could not answer, so the built-in reasoner did.") if stood_in else ""
    is_material = bool(set(changes) - {"wording"})
    return {"finding": finding, "is_material": is_material, "before": before, "after": after, "note": note}


def _led_to_a_booking(run: Run) -> bool:
    """Also when the offer was changed in a later turn, and that one was confirmed."""
    kinds = run.proposals.exclude(kind=Proposal.CASE).values("kind")
    since = Proposal.objects.filter(run__conversation=run.conversation_id, run__created_at__gte=run.created_at)
    return since.filter(kind__in=kinds, status=Proposal.Status.CONFIRMED).exists()


def _expected(run: Run) -> tuple[comparing.Said, bool]:
    """What to compare with, and whether it is right. Of a verdict and an accepted answer, the later one counts."""
    expectation, reviewed_at = getattr(run, "expectation", None), run.review.reviewed_at
    if expectation and expectation.accepted and not (reviewed_at and reviewed_at > expectation.accepted_at):
        return expectation.accepted, True
    return comparing.said_by(run), run.review.verdict == "right"


@transaction.atomic
def accept(comparison: Comparison, *, actor: User) -> None:
    """Later replays are compared with this new answer. Nothing changes for employees."""
    _require_readable(comparison, actor)
    if comparison.finding not in (Finding.RIGHT_DIFFERS, Finding.WRONG_DIFFERS):
        raise Refusal(_("There is no new answer to accept."))
    accepted = {"accepted": comparison.after, "accepted_at": timezone.now()}
    Expectation.objects.update_or_create(run_id=comparison.run_id, defaults=accepted)
    Comparison.objects.filter(run=comparison.run_id).update(is_accepted=False)
    Comparison.objects.filter(pk=comparison.pk).update(is_accepted=True)
    audit.record("regression.accepted", actor=actor, subject=comparison.replay, run_id=comparison.run_id)


@transaction.atomic
def set_dropped(comparison: Comparison, is_dropped: bool, *, actor: User) -> None:
    _require_readable(comparison, actor)
    Expectation.objects.update_or_create(run_id=comparison.run_id, defaults={"is_dropped": is_dropped})
    event = "regression.dropped" if is_dropped else "regression.restored"
    audit.record(event, actor=actor, subject=comparison.replay, run_id=comparison.run_id)


def _require_hr(actor: User | None) -> None:
    if actor and not actor.is_hr:
        raise Refusal(_("The regression set is the whole company’s, so only HR without limits can work with it."))


def _require_readable(comparison: Comparison, actor: User) -> None:
    _require_hr(actor)
    if not readable_comparisons(actor).filter(pk=comparison.pk).exists():
        raise Refusal(_("Only someone who may review this answer can decide about it."))
    if comparison.run.conversation.user_id == actor.pk:
        raise Refusal(_("This was your own question, so a colleague decides about it."))


def _lease_end() -> datetime:
    return timezone.now() + LEASE


def _enqueue(replay_id: int) -> None:
    queue_after_commit("agents.oversight.replays.tasks.replay_answers", replay_id)
