"""Turns a policy question into a search, and checks who qualifies where that settles it."""

import re
from collections.abc import Sequence

from agents.tools import registry
from agents.tools.base import (
    Call,
    Intent,
    Request,
    Result,
    examples,
)
from hrassist.employees.access import Viewer
from hrassist.text import numbers
from policies.rules.eligibility import choosing

MAY_I = re.compile(
    r"\b(?:(?:can|may|could) i|i (?:can|may)|am i (?:allowed|able|permitted|getting|entitled|eligible|covered)"
    r"|(?:do|will|would) i (?:still |also )?(?:get|receive|qualify|earn))\b",
    re.I,
)
OPEN_QUESTION = re.compile(r"\b(?:how|what|when|where|which|who|why)\b", re.I)
# The record tells how things stand, not how they might.
# Staying late or applying changes nothing in it.
SUPPOSES = re.compile(
    r"\b(?:if|once|after|when) (?:i|my)\b(?! (?:stay (?:back|late|behind)|work (?:late|extra|over)|apply|ask)\w*)"
    r"|\bnext year\b|\bin \w+ (?:months|years)\b",
    re.I,
)


def look_up(request: Request, results: Sequence[Result]) -> tuple[str, Call] | None:
    if results:
        return None
    before = request.earlier
    if not (before.get("question") or before.get("topic")):
        call = Call("search_policies", {"question": request.text})
        return "I look for the clause that answers this, in the documents that the asker may read.", call
    earlier = {
        "question": before.get("question") or before["topic"],
        "topic": before.get("topic", ""),
        "chunk_id": before.get("chunk"),
        "is_repeated": request.is_elliptical,
    }
    call = Call("follow_up", {"question": request.text, "earlier": earlier})
    return "This continues the last question, so I search with both, starting near the last answer.", call


def look_up_and_apply(request: Request, results: Sequence[Result]) -> tuple[str, Call] | None:
    if len(results) == 2 and (rules := results[1].memory.get("rules")):
        return "I hold its conditions against the asker's record.", Call("check_eligibility", {"rules": rules})
    if len(results) != 1 or not (passage := results[0].memory.get("chunk")):
        return look_up(request, results)
    if not _is_decided_for_asker(request.viewer, request.question, passage):
        return None
    call = Call("find_conditions", {"question": request.question, "passage": passage})
    return "The clause says who qualifies, and the asker's own record bears on that.", call


def _is_decided_for_asker(viewer: Viewer, question: str, passage: int) -> bool:
    """Whether a plain "can I ...?" is settled by the conditions of the passage that answers it."""
    if not viewer.employee or not MAY_I.search(question) or OPEN_QUESTION.search(question) or SUPPOSES.search(question):
        return False
    if (reading := choosing.read(viewer, question, [passage])) is None:
        return False
    judgement = choosing.decide(reading.ways, reading.bars, viewer.employee)[1]
    if judgement.verdict is False:
        return True
    # Qualifying for a benefit says nothing of whether some particular use of it is allowed.
    return reading.is_in_clause and bool(judgement.facts) and not numbers.find(question)


registry.extend(
    "policy",
    intents=[
        Intent(
            "policy",
            "a policy question",
            examples("policy"),
            look_up_and_apply,
            fallbacks=("own_record", "people", "eligibility", "spending"),
        ),
    ],
)
