"""The agent that gives HR's own words: an approved answer, or a correction that HR once sent to this asker."""

import re
from collections.abc import Sequence
from typing import Annotated

from django.utils import timezone
from django.utils.translation import gettext_lazy as _
from pydantic import Field

from agents.core.candidates import Candidate
from agents.models import Outcome
from agents.oversight.approved import finding
from agents.oversight.approved.models import ApprovedAnswer
from agents.oversight.review import approved_steps as steps
from agents.reasoners.planning import reading
from agents.tools import policy
from agents.tools.base import Agent, Call, Citation, Intent, Privacy, Request, Result, Tool, ToolContext
from agents.tools.markup import escape, link
from hrassist.text import numbers, sentences, words
from policies import scope
from policies.models import Chunk

ADDRESS = re.compile(r"(https?://[^\s<>]*[^\s<>.,;:!?)])")
# An approved answer to the same question comes before a correction.
CORRECTION_SHARE = 0.9
# Below this, a wording of HR's own would not be given its answer outright.
GENERAL_ENOUGH = 0.65
GONE = Result(outcome=Outcome.NOT_FOUND, observation="HR's answer is no longer in use for the asker.")

Id = Annotated[int, Field(ge=0, lt=2**63)]


def approved_answer(context: ToolContext, answer: Id, question: policy.Question) -> Result:
    """Give an answer that HR has approved, word for word."""
    found = finding.addressed_to(context.viewer, question).filter(pk=answer).first()
    if found is None or (chunks := finding.passages(context.viewer, found, question)) is None:
        return GONE
    citations = [_cite(chunk, found.text) for chunk in chunks]
    source_numbers = "".join(f"[{context.first_source + place}]" for place in range(len(citations)))
    badge = steps.Badge(question=found.question, approved_on=timezone.localdate(found.approved_at))
    return Result(
        observation=f"{found.question}\n{found.text}\n\n{policy.list_sources(citations, context)}".strip(),
        reply=f"{_markdown(found.text)} {source_numbers}".rstrip(),
        citations=citations,
        links=ADDRESS.findall(found.text),
        memory={"chunk": chunks[0].pk if chunks else None, steps.BADGE: badge.model_dump(mode="json")},
    )


def earlier_correction(context: ToolContext, correction: Id) -> Result:
    """Repeat what HR wrote to the asker about an earlier answer."""
    if (found := finding.own_corrections(context.viewer).filter(pk=correction).first()) is None:
        return GONE
    opening = f"On {numbers.day(timezone.localdate(found.created_at))}, HR corrected my answer to a question like this:"
    return Result.say(Outcome.ANSWERED, f"{opening}\n\n{_markdown(found.text)}", links=ADDRESS.findall(found.text))


def unreachable(answer: ApprovedAnswer) -> list[str]:
    """The wordings that would never get the answer."""
    return [
        phrase
        for phrase in answer.phrases
        if len(reading.split(phrase, "")) > 1 or finding.generality(reading.understand(phrase, "")) < GENERAL_ENOUGH
    ]


def _candidates(request: Request) -> list[Candidate]:
    """A follow-up gets none, since HR's words know nothing of what it leans on."""
    if request.before or not (share := finding.generality(request.understood)):
        return []
    found = [
        Candidate(label=answer.question, fit=share * odds, values={"answer": answer.pk})
        for answer, odds in finding.answers(request.viewer, request.text)
    ]
    share *= CORRECTION_SHARE
    return found + [
        Candidate(label="HR's correction to you", fit=share * odds, values={"correction": correction.pk})
        for correction, odds in finding.corrections(request.viewer, request.text)
    ]


def _give(request: Request, results: Sequence[Result]) -> tuple[str, Call] | None:
    if results:
        return None
    if "correction" in request.chosen:
        return "HR has answered this for the asker before.", Call("earlier_correction", request.chosen)
    thought = "HR has approved an answer to this question, so I give it in HR's own words."
    return thought, Call(steps.ACTION, {**request.chosen, "question": request.text})


def _markdown(text: str) -> str:
    return "\n".join(map(_line, text.splitlines()))


def _line(line: str) -> str:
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


AGENT = Agent(
    name=steps.AGENT,
    label=_("Approved answers"),
    persona="Gives HR's own answers, word for word.",
    tools=[
        Tool(approved_answer, is_for_model=False, label=_("Gave HR’s approved answer"), privacy=Privacy.OPEN),
        Tool(earlier_correction, is_for_model=False, label=_("Repeated HR’s correction")),
    ],
    intents=[
        Intent(
            "approved", "a question that HR has answered", (), _give, _candidates, ranks_itself=True, is_verbatim=True
        )
    ],
    # A language model cannot call it.
    is_in_use=lambda: False,
)
