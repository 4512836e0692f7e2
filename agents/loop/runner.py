"""Takes a run's steps and stores each. The database is the truth; a task may arrive twice, late or never."""

import logging
import time
import uuid

from django.db import InterfaceError, OperationalError, transaction
from django.db.models import F, QuerySet
from django.utils import timezone
from kombu.exceptions import KombuError

from agents.core import hooks
from agents.core.scratchpad import NeedsModel, Scratchpad
from agents.core.steps import result_of
from agents.loop import director, leases, notify
from agents.loop.quarantine import MAX_ATTEMPTS
from agents.models import Run, Step
from hrassist import celery
from hrassist.config import logs

logger = logging.getLogger(__name__)

FAILURE = "Something went wrong on our side and I could not finish this answer. Please ask again, or ask HR."


def enqueue(run_id: uuid.UUID | str, number: int, *, for_model: bool = False) -> None:
    """Queue a step once the current transaction commits. If the broker is down, the sweeper queues it later."""
    # By name, since the tasks call this module.
    task = celery.app.tasks["agents.tasks.take_model_step" if for_model else "agents.tasks.take_step"]
    queue = celery.MODEL_QUEUE if for_model else celery.NEW_QUEUE if number == 1 else celery.CHAT_QUEUE

    def ring() -> None:
        try:
            task.apply_async((str(run_id), number), queue=queue, retry=False)
        except KombuError as error:
            logger.warning("Could not queue step %d of run %s: %s", number, run_id, type(error).__name__)

    transaction.on_commit(ring)


def take_queued_step(run_id: str, number: int, *, may_wait: bool = True) -> None:
    """A thread that `may_wait` for the model takes one step. The others go on until the run ends or needs the model."""
    try:
        while following := _take_steps(run_id, number, may_wait=may_wait, only_one=may_wait):
            if may_wait:
                enqueue(run_id, following)
                return
            number = following
    except NeedsModel as waiting:
        enqueue(run_id, waiting.number, for_model=True)
    else:
        _after_run(run_id)


def run_inline(run: Run) -> Run:
    while not run.is_finished:
        if not take_step(run.pk, run.steps_done + 1):
            time.sleep(0.001)  # It has just ended, or a server's sweeper has given the step to a worker.
        run.refresh_from_db()
    _after_run(run.pk)
    return run


def _after_run(run_id: uuid.UUID | str) -> None:
    for hook in hooks.after_run:
        hook(run_id)


def requeue_stalled() -> int:
    """Queue again the runs whose task was lost or whose worker died."""
    stalled = Run.objects.filter(status__in=Run.UNFINISHED, lease_until__lt=timezone.now())
    count = 0
    found = list(stalled.values_list("pk", "steps_done"))
    in_line = _in_line() if found else set()
    for run_id, steps_done in found:
        if run_id in in_line:
            continue
        if stalled.filter(pk=run_id, steps_done=steps_done).update(lease_token=None, lease_until=leases.lease_end()):
            enqueue(run_id, steps_done + 1)
            count += 1
    return count


def _in_line() -> set[uuid.UUID]:
    """The runs that only wait their turn. Queues are first in, first out, so N waiting tasks are the newest N."""
    latest = Run.objects.filter(status__in=Run.UNFINISHED, lease_token=None).order_by("-lease_until")
    later_queues = [celery.CHAT_QUEUE, celery.MODEL_QUEUE]
    new = latest.filter(steps_done=0).values_list("pk", flat=True)[: celery.waiting_in(celery.NEW_QUEUE)]
    begun = latest.exclude(steps_done=0).values_list("pk", flat=True)[: celery.waiting_in(*later_queues)]
    return {*new, *begun}


def take_step(run_id: uuid.UUID | str, number: int, *, may_wait: bool = True) -> bool:
    """Work out and store step `number`, unless someone else has. True if the run now needs its next step."""
    return _take_steps(run_id, number, may_wait=may_wait, only_one=True) is not None


def _take_steps(run_id: uuid.UUID | str, number: int, *, may_wait: bool, only_one: bool) -> int | None:
    """Take step `number`, and those after it under the same lease. Returns the step that is to be claimed next."""
    with logs.about_run(run_id), leases.claim(run_id, number) as token:
        if token is None:
            return None
        ours = Run.objects.filter(pk=run_id, lease_token=token)
        following = None
        try:
            following = _take_claimed_steps(ours, may_wait, only_one)
            return following
        except NeedsModel as waiting:
            following = waiting.number
            ours.update(lease_token=None, lease_until=leases.lease_end(), attempts=F("attempts") - 1)
            raise
        except (OperationalError, InterfaceError):
            raise  # The database is away: the lease runs out and the step is taken again.
        except Exception:
            logger.exception("A step of run %s failed", run_id)
            _fail(ours)
            return None
        finally:
            notify.ring(run_id, may_have_ended=following is None)


def _take_claimed_steps(ours: QuerySet[Run], may_wait: bool, only_one: bool) -> int | None:
    started = time.perf_counter()
    run = next(iter(ours.select_related("conversation__user__employee").order_by()), None)
    if run is None:
        return None
    if run.attempts > MAX_ATTEMPTS:
        logger.error("Giving up on run %s: its step was begun %d times and never finished", run.pk, MAX_ATTEMPTS)
        _fail(ours)
        return None
    pad = Scratchpad(run, may_wait=may_wait)
    while True:
        move = director.next_move(pad)
        with transaction.atomic():
            if callable(move):
                only_one = True
                if not ours.update(lease_until=leases.lease_end()):
                    return None
                move = move()
            step = move.step
            step.ms = round((time.perf_counter() - started) * 1000)
            # A repeated attempt gives up its place in quarantine, and an effect may change the rows that are loaded.
            keeps_lease = not (only_one or run.attempts > 1 or move.effects or move.ending)
            # Keeping the lease begins the next step's first attempt.
            changes = move.changes | ({"attempts": 1} if keeps_lease else {"lease_token": None})
            # The fence: a worker that has lost its lease stores nothing.
            if not ours.update(lease_until=leases.lease_end(), **changes):
                return None
            move.store()
        logger.info("Stored step %d of run %s in %d ms", step.number, run.pk, step.ms)
        if not keeps_lease:
            return None if move.ending else step.number + 1
        notify.ring(run.pk, may_have_ended=False)
        started = time.perf_counter()
        pad.add(step)


@transaction.atomic
def _fail(ours: QuerySet[Run]) -> None:
    run_id = ours.values_list("pk", flat=True).first()
    if run_id is None:
        return
    screening = Step.objects.filter(run=run_id, run__is_private=True).first()
    result = result_of(screening) if screening else None
    answer = f"{FAILURE}\n\n{result.footnote}" if result and result.footnote else FAILURE
    if ours.update(status=Run.Status.FAILED, answer=answer, finished_at=timezone.now(), lease_token=None):
        Run.seal_answer(run_id)
