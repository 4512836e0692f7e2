"""Giving HR's approved answer, ahead of either reasoner."""

import re

from django.utils import timezone

from agents.core.decision import Decision, Note
from agents.core.plan import PlannedPart
from agents.core.scratchpad import Scratchpad
from agents.core.steps import OwnStep
from agents.oversight.approved import matching
from agents.oversight.approved.models import ApprovedAnswer
from agents.oversight.review import approved_steps as steps
from agents.reasoners.builtin import supervisor
from agents.reasoners.planning import planner
from agents.tools import policy
from agents.tools.base import Citation, Result, ToolContext
from agents.tools.markup import escape, link
from hrassist.employees.access import Viewer
from hrassist.employees.directory import directory
from hrassist.text import sentences, words
from policies import scope
from policies.audiences import PARTS
from policies.models import Chunk, Document

THOUGHT = "HR has approved an answer to this question, so I give it in HR's own words."
# The router has never seen a company's own subjects, so it may take a question about one for small talk.
GENERAL = ("policy", "offtopic")
FIRST_PERSON = frozenset(("i", "im", "ive", "me", "my", "mine"))
ADDRESS = re.compile(r"(https?://[^\s<>]*[^\s<>.,;:!?)])")


def decide(pad: Scratchpad) -> Decision | None:
    """None leaves the step to the run's reasoner."""
    if (plan := pad.plan) is None:
        return None
    given = steps.by_part(pad.steps)
    if (
        pad.steps[-1].action in (OwnStep.PLAN, steps.ACTION)
        and ApprovedAnswer.objects.filter(is_retired=False).exists()
    ):
        parts = plan.parts[: planner.MAX_PARTS]
        for index, part in enumerate(parts):
            is_open = index > max(given, default=-1) and is_general(part)
            if is_open and (found := find(pad.viewer, part.text)):
                answer = found[0]
                note = Note(steps.AGENT, steps.ACTION, {"question": answer.question}, _result(*found, pad.context))
                approved_on = timezone.localdate(answer.approved_at)
                return Decision(THOUGHT, note, steps.ApprovedState(part=index, answer=answer.pk, on=approved_on))
    # A language model would reword what HR approved, so the message's other parts go to the built-in reasoner.
    return supervisor.decide(pad, plan) if given else None


def is_general(part: PlannedPart) -> bool:
    """Whether its answer is the same for everyone: no follow-up, record, sum or request."""
    if part.leans or any(directory().names_in(part.text)):
        return False
    is_about_others = (part.intents or [""])[0] == "eligible" and FIRST_PERSON.isdisjoint(words.keys(part.text))
    return (part.intents or ["policy"])[0] in GENERAL or is_about_others


def unreachable(answer: ApprovedAnswer) -> list[str]:
    """The wordings that would never get the answer."""
    plans = {phrase: planner.plan(phrase, {}) for phrase in answer.phrases}
    return [phrase for phrase, parts in plans.items() if len(parts) > 1 or not is_general(parts[0])]


def find(viewer: Viewer, question: str) -> tuple[ApprovedAnswer, list[Chunk]] | None:
    """With the passages that it rests on."""
    offered = ApprovedAnswer.objects.filter(is_retired=False).applying_to(viewer, question).defer("text")
    scores = {answer: score for answer in offered if (score := matching.similarity(question, answer.phrases))}
    if not scores:
        return None
    # An answer for one office overrides the general one, also while it is withheld.
    best = max(scores, key=lambda answer: (_narrowness(answer), scores[answer], answer.approved_at))
    if best.is_overtaken:
        return None
    chunks = [source.current() for source in best.sources.all()]
    current = [chunk for chunk in chunks if chunk]
    documents = {chunk.version.document_id for chunk in current}
    # A document's audience may have been narrowed since the answer was approved.
    readable = Document.objects.applying_to(viewer, question).filter(pk__in=documents)
    return (best, current) if len(current) == len(chunks) and readable.count() == len(documents) else None


def _narrowness(answer: ApprovedAnswer) -> int:
    return sum(bool(getattr(answer, name)) for name in (*PARTS, "managers_only", "hr_only"))


def _result(answer: ApprovedAnswer, chunks: list[Chunk], context: ToolContext) -> Result:
    citations = [_cite(chunk, answer.text) for chunk in chunks]
    source_numbers = "".join(f"[{context.first_source + place}]" for place in range(len(citations)))
    return Result(
        observation=f"{answer.text}\n\n{policy.list_sources(citations, context)}".strip(),
        reply="\n".join(map(_markdown, answer.text.splitlines())) + f" {source_numbers}".rstrip(),
        citations=citations,
        links=ADDRESS.findall(answer.text),
        memory={"question": answer.question, "topic": "", "chunk": chunks[0].pk if chunks else None},
    )


def _markdown(line: str) -> str:
    """HR's text stays text, but its web addresses can be clicked."""
    pieces = ADDRESS.split(line)
    written = [link(piece, piece) if at % 2 else escape(piece) for at, piece in enumerate(pieces)]
    return re.sub(r"(?<=\)) (?=[.,;:!?)])", "", " ".join(filter(None, written)))


def _cite(chunk: Chunk, text: str) -> Citation:
    said = set(words.content(text))
    best = max(sentences.split(chunk.text), key=lambda item: len(said & set(words.content(item.text))), default=None)
    start, end = (best.start, best.end) if best else (0, len(chunk.text))
    return Citation(
        document=chunk.version.shown_title,
        section=chunk.section,
        quote=chunk.text[start:end],
        passage=chunk.text,
        url=scope.citation_url(chunk.version.document_id, chunk.pk, start, end),
        chunk_id=chunk.pk,
        is_recognised=chunk.is_recognised,
    )
