"""Unanswered questions, grouped by meaning in the background and counted when HR looks."""

from dataclasses import dataclass
from datetime import datetime, timedelta

import numpy as np
from django.db import transaction
from django.db.models import Count, Exists, Max, OuterRef, Q, QuerySet, Window
from django.db.models.functions import RowNumber
from django.utils import timezone
from numpy.typing import NDArray

from agents.core.steps import OwnStep
from agents.models import Outcome, Run, Step
from agents.oversight.approved import finding
from agents.oversight.approved.models import ApprovedAnswer
from agents.oversight.cases import confidential
from agents.oversight.gaps.models import Unanswered
from agents.reasoners.planning import ranker
from hrassist.accounts.models import User
from hrassist.ml.encoders import optional
from hrassist.text import sentences

WINDOW_DAYS = 90
QUESTIONS_PER_JOB = 200
# A new question is compared with this many of the latest.
REMEMBERED = 10_000
GROUPS_SHOWN = 25
EXAMPLES = 3
QUESTION_CHARACTERS = 500
# Cosine similarity to the mean of a group's questions.
SAME_SUBJECT = 0.55


@dataclass(frozen=True)
class Gap:
    people: int
    questions: int
    last_asked: datetime
    examples: list[Run]
    nearest_section: str
    has_answer: bool


def waiting(runs: QuerySet[Run]) -> QuerySet[Run]:
    return _unanswered(runs).filter(unanswered=None)


def group_new() -> None:
    """Safe to run twice at once: a question that is already stored stays as it is."""
    runs = list(waiting(Run.objects.all()).order_by("-created_at").prefetch_related("steps")[:QUESTIONS_PER_JOB])
    if not runs:
        return
    if (embedder := optional.embedder()) is None:
        return
    sums: dict[int, NDArray[np.float32]] = {}
    latest = Unanswered.objects.filter(run__in=_unanswered(Run.objects.all())).order_by("-pk")[:REMEMBERED]
    for group, stored in latest.values_list("group", "vector").iterator():
        sums[group] = sums.get(group, 0) + np.frombuffer(stored, np.float16).astype(np.float32)
    for run, vector in zip(runs, embedder.queries([run.text[:QUESTION_CHARACTERS] for run in runs]), strict=True):
        if joined := _store(run, vector, _nearest_group(sums, vector)):
            sums[joined] = sums.get(joined, 0) + vector


def ranked(user: User) -> list[Gap]:
    """Those that the most people asked about come first."""
    rows = Unanswered.objects.filter(run__in=_unanswered(confidential.readable_runs(user)))
    totals = rows.values("group").annotate(
        people=Count("run__conversation__user", distinct=True),
        questions=Count("pk", distinct=True),
        last_asked=Max("run__created_at"),
    )
    top = list(totals.order_by("-people", "-last_asked")[:GROUPS_SHOWN])
    rows = rows.filter(group__in=[total["group"] for total in top])
    sections = rows.exclude(nearest_section="").values_list("group", "nearest_section").annotate(times=Count("pk"))
    nearest = {group: section for group, section, _ in sections.order_by("times", "nearest_section")}
    place = Window(RowNumber(), partition_by="group", order_by="-run__created_at")
    latest = rows.annotate(place=place).filter(place__lte=EXAMPLES).values("pk")
    examples = Unanswered.objects.filter(pk__in=[row["pk"] for row in latest]).order_by("-run__created_at")
    shown = list(examples.select_related("run__conversation__user__employee").defer("vector"))
    answers = list(ApprovedAnswer.objects.in_use())
    answered = {row.group for row in shown if _has_answer(row.run.text, answers)}
    return [
        Gap(
            total["people"],
            total["questions"],
            total["last_asked"],
            [row.run for row in shown if row.group == total["group"]],
            nearest.get(total["group"], ""),
            total["group"] in answered,
        )
        for total in top
    ]


def _has_answer(message: str, answers: list[ApprovedAnswer]) -> bool:
    parts = {message, *(sentence.text for sentence in sentences.split(message))}
    return any(odds >= ranker.SURE for part in parts for odds in finding.odds(part, answers))


def _unanswered(runs: QuerySet[Run]) -> QuerySet[Run]:
    since = timezone.now() - timedelta(days=WINDOW_DAYS)
    steps = Step.objects.filter(run=OuterRef("pk"))
    # Choices that got a thumbs-down did not answer either.
    refused = Q(Exists(steps.filter(action=OwnStep.OFFER)), outcome=Outcome.CLARIFY, feedback=Run.Feedback.DOWN)
    runs = runs.filter(Q(outcome=Outcome.NOT_FOUND) | refused, created_at__gte=since, is_private=False)
    # A turn that begins with a card's values or a choice's plan is no question that a policy could answer.
    is_given = Exists(steps.filter(number=1, action__in=(OwnStep.EDIT, OwnStep.PLAN)))
    return runs.filter(~is_given, conversation__is_confidential=False)


def _nearest_group(sums: dict[int, NDArray[np.float32]], vector: NDArray[np.float32]) -> int | None:
    if not sums:
        return None
    centres = np.stack(list(sums.values()))
    scores = centres @ vector / np.linalg.norm(centres, axis=1)
    return list(sums)[int(scores.argmax())] if scores.max() >= SAME_SUBJECT else None


@transaction.atomic
def _store(run: Run, vector: NDArray[np.float32], group: int | None) -> int | None:
    """The group that it joined, or None if the run has been erased meanwhile."""
    if not Run.objects.select_for_update(no_key=True).filter(pk=run.pk).exists():
        return None
    fields = {"group": group or 0, "vector": vector.astype(np.float16).tobytes(), "nearest_section": _section(run)}
    row, _ = Unanswered.objects.get_or_create(run=run, defaults=fields)
    if not row.group:
        row.group = row.pk
        row.save(update_fields=["group"])
    return row.group


def _section(run: Run) -> str:
    """The best passage that the search found for the asker, though it did not answer."""
    seen = (item for step in run.steps.all() for item in step.data.get("result", {}).get("citations", ()))
    best: dict[str, str] = run.citations[0] if run.citations else next(seen, {})
    return " › ".join(filter(None, dict.fromkeys([best.get("document"), *best.get("section", "").split(" › ")])))
