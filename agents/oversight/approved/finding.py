"""Which of HR's approved answers, or of its corrections to this asker, a message asks for."""

from datetime import timedelta

import numpy as np
from django.db.models import Exists, OuterRef, QuerySet
from django.utils import timezone

from agents.core.plan import plan_in
from agents.core.understanding import Understanding
from agents.oversight.approved.models import ApprovedAnswer, Correction
from hrassist.employees.access import Viewer
from policies.audiences import PARTS
from policies.models import Chunk, Document, Version
from policies.search import wordings

# The labels of messages that ask the same of everyone: none is about a record, a sum or a booking.
GENERAL = ("policy", "offtopic", "vague", "service", "life", "about", "holidays", "person", "letter", "details")
# Up to the first odds of those labels no answer suits a message, and from the second any may.
PERSONAL, CLEARLY_GENERAL = 0.35, 0.7
# An answer for fewer people overrides a wider one from these odds, or from this share of the wider one's.
OVERRIDES, OVERRIDES_SHARE = 0.5, 0.8
CORRECTION_LIFETIME = timedelta(days=90)
LATEST_CORRECTIONS = 20


def generality(understood: Understanding) -> float:
    """The odds that an answer which knows nothing of the asker can suit the message."""
    if not understood.labels:
        return 1.0
    general = (*GENERAL, "eligible") if not understood.marked("person") else GENERAL
    share = sum(understood.labels.get(label, 0) for label in general)
    return float(np.interp(share, (PERSONAL, CLEARLY_GENERAL), (0, 1)))


def answers(viewer: Viewer, question: str) -> list[tuple[ApprovedAnswer, float]]:
    """Those that the viewer may be given, with their odds, best first."""
    offered = list(addressed_to(viewer, question))
    found = [pair for pair in zip(offered, odds(question, offered), strict=True) if pair[1]]
    # An answer for one office overrides the general one, also while it is withheld.
    kept = [
        (answer, own)
        for answer, own in found
        if not any(
            _narrowness(other) > _narrowness(answer) and theirs >= min(OVERRIDES, OVERRIDES_SHARE * own)
            for other, theirs in found
        )
    ]
    shared = zip((answer for answer, _own in kept), wordings.exclusive([own for _answer, own in kept]), strict=True)
    usable = [(answer, own) for answer, own in shared if passages(viewer, answer, question) is not None]
    return sorted(usable, key=lambda pair: -pair[1])


def odds(question: str, among: list[ApprovedAnswer]) -> list[float]:
    return wordings.odds(question, [wordings.Thing(tuple(item.phrases), item.text) for item in among], "answer")


def addressed_to(viewer: Viewer, question: str) -> QuerySet[ApprovedAnswer]:
    return ApprovedAnswer.objects.filter(is_retired=False).applying_to(viewer, question)


def passages(viewer: Viewer, answer: ApprovedAnswer, question: str) -> list[Chunk] | None:
    """Those that it rests on. None while it is withheld, from everyone or from this viewer."""
    chunks = [source.current() for source in answer.sources.all()]
    current = [chunk for chunk in chunks if chunk]
    documents = {chunk.version.document_id for chunk in current}
    # A document's audience may have been narrowed since the answer was approved.
    readable = Document.objects.applying_to(viewer, question).filter(pk__in=documents)
    is_usable = not answer.is_overtaken and len(current) == len(chunks) and readable.count() == len(documents)
    return current if is_usable else None


def _narrowness(answer: ApprovedAnswer) -> int:
    return sum(bool(getattr(answer, name)) for name in (*PARTS, "managers_only", "hr_only"))


def corrections(viewer: Viewer, question: str) -> list[tuple[Correction, float]]:
    """HR's latest correction of each question that this viewer asked and that stood by itself, with its odds."""
    # Few people have any, and the full query takes long to build.
    if not Correction.objects.filter(run__conversation__user=viewer.user).exists():
        return []
    latest = own_corrections(viewer).select_related("run").prefetch_related("run__steps").order_by("-created_at")
    by_question: dict[str, Correction] = {}
    for correction in latest[:LATEST_CORRECTIONS]:
        plan = plan_in(correction.run.steps.all())
        if plan and not plan.chosen_from and len(plan.parts) == 1 and not plan.parts[0].leans:
            by_question.setdefault(correction.run.text, correction)
    things = [wordings.Thing((asked,), correction.text) for asked, correction in by_question.items()]
    found = wordings.exclusive(wordings.odds(question, things, "answer"))
    return [pair for pair in zip(by_question.values(), found, strict=True) if pair[1]]


def own_corrections(viewer: Viewer) -> QuerySet[Correction]:
    """A correction rests on no passage, so any policy that has come into force since may outdate it."""
    in_force = Version.objects.in_force()
    return Correction.objects.filter(
        ~Exists(in_force.filter(created_at__gt=OuterRef("created_at"))),
        ~Exists(in_force.filter(effective_from__gt=OuterRef("created_at"))),
        run__conversation__user=viewer.user,
        run__conversation__is_confidential=False,
        created_at__gte=timezone.now() - CORRECTION_LIFETIME,
    )
