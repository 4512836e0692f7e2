"""Fills the card for a change of details from what the reader understood."""

import re
from collections.abc import Sequence

from agents.core.candidates import Candidate
from agents.reasoners.builtin.prefill import odds as reader_odds
from agents.tools import registry
from agents.tools.base import Call, Intent, Request, Result
from agents.tools.details import not_taken
from hrassist.changes import details
from hrassist.changes.models import MAX_VALUE
from hrassist.text import words

TOOL = "change_details"
NEXT_WORD = re.compile(r",? +(\+?\w[\w/-]*)")


def candidates(request: Request) -> list[Candidate]:
    offered, card = details.offered(), request.open_card(TOOL)
    # The reader has no name for a detail that HR added, so that is found by its own.
    said = set(words.content(request.text))
    added = {key: set(words.content(item.label)) for key, item in offered.items() if key not in details.STANDARD}
    named = [key for key, label in added.items() if label and label <= said]
    odds = dict.fromkeys(named, 1 / len(named)) if named else reader_odds.of_option(request, "details.field")
    found = []
    for key, fit in odds.items():
        if key == "other" and card.get("detail") in added:
            key = card["detail"]
        if key in offered or not key or (key == "other" and added):
            detail = key if key in offered else None
            value = _value(request) or (card.get("value") if card.get("detail") in (detail, None) else None)
            label = f"Change a detail: {offered[key].label}" if detail else "Change one of your details"
            preview, values = "I can send it to HR.", {"detail": detail, "value": value}
        else:
            label, preview, values = "Change something else", "I can pass it to HR.", {}
        found.append(Candidate(label=label, fit=fit, values=values, preview=preview, is_harmless=True))
    return found


def fill_card(request: Request, results: Sequence[Result]) -> tuple[str, Call | Result] | None:
    if not request.chosen:
        return "HR does not take this change here, so I offer a case.", not_taken()
    return None if results else ("The employee checks the change, and HR approves it.", Call(TOOL, request.chosen))


def _value(request: Request) -> str:
    """As it was typed. The reader may mark an address in pieces, or stop before the names and figures that end it."""
    if not (spans := request.understood.marked("value")):
        return ""
    end = spans[-1].end
    while (following := NEXT_WORD.match(request.text, end)) and following[1].lower() not in words.FUNCTION_WORDS:
        if not (following[1][0].isupper() or following[1][0].isdigit() or following[1][0] == "+"):
            break
        end = following.end()
    value = request.text[spans[0].start : end]
    return value if len(value) <= MAX_VALUE else ""


registry.extend("details", intents=[Intent("details", "a change of the asker's details", (), fill_card, candidates)])
