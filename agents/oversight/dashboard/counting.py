"""Turns finished runs into facts, in batches: by a periodic job, and the latest when the dashboard is opened."""

import time
from collections import defaultdict
from datetime import timedelta
from typing import Any

from django.core.cache import cache
from django.db import transaction
from django.db.models import QuerySet
from django.utils import timezone

from agents.models import Outcome, Run, Step
from agents.oversight.dashboard.models import COST_PLACES, DOCUMENT, Fact

BATCH = 2000
# Periodic jobs share one thread, so a long history is counted a little at a time.
SECONDS_PER_TURN = 2
CAUGHT_UP = "dashboard-caught-up"
CAUGHT_UP_SECONDS = 3600
WITHOUT_SUBJECT = {"screen", "director", "supervisor", "validator"}


def uncounted() -> QuerySet[Run]:
    finished = Run.objects.exclude(status__in=Run.UNFINISHED)
    return finished.filter(fact=None, is_private=False, conversation__is_confidential=False)


def count_latest() -> None:
    latest = uncounted().filter(created_at__gte=timezone.now() - timedelta(hours=1))
    # Looking first spares SQLite's one writer when there is nothing to count.
    if latest.exists():
        _count(latest[:BATCH])


def count_all(seconds: float = float("inf")) -> bool:
    """Newest first. False if the time ran out."""
    deadline, runs = time.monotonic() + seconds, uncounted().order_by("-created_at")
    rest = runs
    while batch := list(rest.values_list("pk", "created_at")[:BATCH]):
        _count(Run.objects.filter(pk__in=[pk for pk, _asked in batch]))
        if time.monotonic() > deadline:
            return False
        rest = runs.filter(created_at__lte=batch[-1][1])
    return True


def catch_up() -> None:
    if cache.get(CAUGHT_UP):
        count_latest()
    elif count_all(SECONDS_PER_TURN):
        Fact.objects.filter(run__in=Run.objects.filter(conversation__is_confidential=True)).delete()
        cache.set(CAUGHT_UP, True, CAUGHT_UP_SECONDS)


def note_feedback(run: Run) -> None:
    Fact.objects.filter(run=run).update(feedback=run.feedback)


@transaction.atomic
def _count(runs: QuerySet[Run]) -> None:
    # The lock makes feedback that is given meanwhile wait until there is a fact to note it on.
    columns = ("pk", "conversation__user", "status", "outcome", "feedback", "citations", "created_at", "finished_at")
    rows = list(runs.select_for_update(of=["self"], no_key=True).values(*columns))
    steps = defaultdict(list)
    stored = Step.objects.filter(run__in=[row["pk"] for row in rows]).order_by("run_id", "number")
    for step in stored.values(
        "run", "agent", "data__result__outcome", "input_tokens", "output_tokens", "cost", "currency"
    ):
        steps[step["run"]].append(step)
    Fact.objects.bulk_create([_fact(row, steps[row["pk"]]) for row in rows], ignore_conflicts=True)


def _fact(run: Any, steps: list[Any]) -> Fact:
    has_failed = run["status"] == Run.Status.FAILED
    is_timed = run["finished_at"] and not has_failed
    return Fact(
        run_id=run["pk"],
        asker=run["conversation__user"],
        day=timezone.localdate(run["created_at"], timezone.get_default_timezone()),
        result=Run.Status.FAILED if has_failed else run["outcome"],
        feedback=run["feedback"],
        topic=_topic(run, steps),
        ms=_rounded_ms(run["finished_at"] - run["created_at"]) if is_timed else None,
        tokens=sum(step["input_tokens"] + step["output_tokens"] for step in steps),
        cost=int(sum(step["cost"] for step in steps) * 10**COST_PLACES),
        currency=max((step["currency"] for step in steps), default=""),
    )


def _topic(run: Any, steps: list[Any]) -> str:
    """The first document cited, or else the last agent that answered, or else the first that was asked.

    Never the employee's own words.
    """
    if run["outcome"] == Outcome.ESCALATED:
        return ""
    if run["citations"] and (title := run["citations"][0].get("document")):
        return f"{DOCUMENT}{title}"[:200]
    tried = [step for step in steps if step["agent"] not in WITHOUT_SUBJECT]
    # At a dead end, other agents and HR's services are tried too, which says nothing about the question.
    answered = [step for step in tried if step["data__result__outcome"] in (None, Outcome.ANSWERED)]
    if run["outcome"] == Outcome.ANSWERED and answered:
        return str(answered[-1]["agent"])
    return tried[0]["agent"] if tried else ""


def _rounded_ms(taken: timedelta) -> int:
    ms = round(min(max(taken, timedelta()), timedelta(days=1)) / timedelta(milliseconds=1))
    return round(ms, -1 if ms < 1000 else -2)
