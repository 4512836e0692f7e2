"""Which words of a message play which part. Nothing here works out a date: `values` does that."""

import re
from collections.abc import Set
from dataclasses import dataclass
from datetime import date

from agents.reasoners.builtin.prefill.leave import reading
from agents.reasoners.builtin.prefill.leave.reading import Asker
from hrassist.errors import Refusal
from hrassist.text.when import tokens

MAX_CUTS = 6

_ONE_DAY = ("date", "iso", "numeric", "ordinal", "weekday", "near")
_CLAUSES = re.compile(r",|;|\b(?:with|but)\b", re.I)
_ADDS = re.compile(r"^\W*(?:and|plus)\b|\b(?:also|add|too|as well|include)\b", re.I)
_ONLY = re.compile(r"^\W*(?:\w+\W+){0,3}?(?:just|only)\b|\binstead\b", re.I)
_OLD_ENDS = re.compile(r"(?<!like |want |need |have )\b(?:to|into|until|till|by|so that|so it)\b", re.I)
_LEAD = re.compile(r"^(?:to|until|till|by)\b", re.I)
_MOVES = re.compile(r"\b(?:move|shift|postpone|push|reschedule|bring|later|earlier)\b", re.I)
_EXTENDS = re.compile(r"\b(?:extend|prolong|lengthen|longer)\b", re.I)
_SHORTENS = re.compile(r"\b(?:shorten|shorter|cut)\b", re.I)
_EDGE = re.compile(
    r"\b(?:(?P<new_start>start(?:ing)?|from)|(?P<new_end>end(?:ing)?(?! of)|until|till)|(?P<back>back))\b", re.I
)


@dataclass
class Spans:
    """Each is some words of the message, or empty."""

    # The days off: "3 to 7 May". On an open card they replace its days, unless `adds`.
    when: str = ""
    adds: bool = False
    # "A half day on the 24th", "the afternoon".
    half: str = ""
    # The first day back at work.
    back: str = ""
    # "Three days".
    length: str = ""
    # Days to leave out: "Wednesday".
    except_: str = ""
    # The leave to change or cancel: "my February leave".
    old: str = ""
    # Where to move it, keeping its length: "the following week", "22 March", "two days earlier".
    shift: str = ""
    # "A day".
    longer: str = ""
    shorter: str = ""
    new_start: str = ""
    new_end: str = ""


def of_request(text: str) -> Spans:
    clauses = _CLAUSES.split(text := reading.without_background(text))
    halves = [clause for clause in clauses[1:] if "half" in _kinds(clause)]
    if len(halves) == 1 and reading.is_dated(rest := text.replace(halves[0], " ")):
        return Spans(when=rest, half=halves[0])
    return Spans(when=text)


def of_amendment(text: str, verbs: str = "") -> Spans:
    """A message about days that are on a card or booked already. `verbs` is what was said before it."""
    found, verbs = _kinds(text), f"{verbs} {text}"
    words = _LEAD.sub("", text).strip()
    if whole := re.search(r"\ba (?:whole|full) day\b|\ball day\b", text, re.I):
        found = _kinds(text.replace(whole[0], " "))
    is_amount = found == ["length"]
    if _EXTENDS.search(verbs) or _SHORTENS.search(verbs):
        if is_amount and not re.search(r"\bto\b", text, re.I):
            return Spans(longer=words) if _EXTENDS.search(verbs) else Spans(shorter=words)
        if not is_amount and not _EDGE.search(words):
            return Spans(new_end=words)
    elif _MOVES.search(verbs) and found:
        return Spans(shift=" ".join([*_MOVES.findall(verbs), words]) if is_amount else words)
    if is_amount:
        return Spans(length=words)
    if len(found) == 1 and (edge := _EDGE.search(text)) and reading.is_dated(rest := text[edge.end() :]):
        return Spans(**{str(edge.lastgroup): rest})  # type: ignore[arg-type]
    others = [kind for kind in found if kind not in ("half", "part")]
    is_about_halves = others != found or reading.WHOLE_DAYS.search(text)
    if (
        is_about_halves
        and others in ([], *([kind] for kind in _ONE_DAY))
        and not (_ONLY.search(text) and others)
        and not _ADDS.search(text)
    ):
        return Spans(half=text)
    said = of_request(words if verbs.strip() != text else text)
    said.adds = bool(_ADDS.search(text))
    return said


def of_change(text: str, asker: Asker, booked: Set[date]) -> Spans:
    """The words for the old leave end where the new begin: "move 3 to 7 May | to 10 to 14 May"."""
    cuts = [match.start() for match in _OLD_ENDS.finditer(text)][:MAX_CUTS]
    best = cuts[0] if cuts else len(text)
    for cut in cuts:
        try:
            said = asker.read(text[:cut])
        except Refusal:
            continue
        if not said:
            break
        if said.days and not said.unread and not any(map(asker.schedule.works_on, set(said.days) - booked)):
            best = cut
    if re.search(r"\bmake it\b", text, re.I) or (not cuts and _kinds(text) == ["length"]):
        return of_amendment(text)
    old, new = text[:best].strip(), text[best:].strip()
    spans = of_amendment(new, reading.without_dates(old)) if new else Spans()
    spans.old = old
    return spans


def _kinds(text: str) -> list[str]:
    return [token.kind for token in tokens.scan(text) if token.kind != "ignored"]
