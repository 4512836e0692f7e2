"""Tells the clauses of a request that say what to count from the talk around them."""

import re
from collections.abc import Iterable, Iterator

from agents.reasoners.builtin.prefill.spending.terms import Scanner, Term, is_chatter
from hrassist.text import negation

BREAK = re.compile(
    r"[?!;\n]+|[.,:](?=\s|$)|\s[-–—]+\s|[()]"
    r"|\s(?=(?:because|cause|cos|coz|cuz|so (?:that |i |we )|(?:as|since) (?:i|we|my)\b"
    r"|for (?:my|our|the|a) (?:\w+ )?(?:report|review|meeting|records|taxes|presentation|deck|audit|forecast)\b)\b)",
    re.IGNORECASE,
)
GIVES_REASON = re.compile(
    r"\s*(?:because|cause|cos|coz|cuz|so that|so i|so we|as i|as we|as my|since i|since we)\b", re.I
)
PURPOSE = re.compile(
    r"\s*for \w+ (?:\w+ )?(?:report|review|meeting|records|taxes|presentation|deck|audit|forecast)\b", re.I
)
RESTRICTS = re.compile(r"\s*(?:but )?(?:only|not|except|excluding|without|at|in|on|from|just the)\b|.*\bonly\s*$", re.I)
REFERS = re.compile(r"\b(?:them|there|those|then|that)\b", re.IGNORECASE)
INCLUDING = re.compile(r"\b(?:including|incl?\b\.?|inclusive of|counting|includes?)(?!\w)", re.IGNORECASE)
INCLUSION_ENDS = re.compile(r"[?!;:)]|[.,](?=\s|$)|\b(?:but|not|except|excluding|excl|without|minus)\b|$", re.I)
FILTERS = ("at", "on", "period")


def blanked(text: str, spans: Iterable[tuple[int, int]]) -> str:
    """Blanks the spans without moving the rest. A semicolon keeps the words on either side apart."""
    letters = list(text)
    for start, end in spans:
        letters[start:end] = ";".ljust(end - start)[: end - start]
    return "".join(letters)


def without_chatter(scanner: Scanner, question: str) -> tuple[str, list[Term]]:
    """The text with its chatter blanked, and the terms that count."""
    text, terms = scanner.text, scanner.terms()
    opening = max(text.find(question), 0)
    closing = opening + len(question)
    spans = list(_clauses(text, terms))
    asked = [span for span in spans if span[0] < closing and opening < span[1]]
    named = {term.kind for term in terms if opening <= term.start < closing}
    kept: list[Term] = []
    dropped = []
    for start, end in spans:
        clause, own = text[start:end], [term for term in terms if start <= term.start < end]
        rest = [
            mention
            for mention in scanner.mentions
            if start <= mention.start < end and not any(m.start < mention.end and mention.start < m.end for m in own)
        ]
        is_clear = all(mention.kind != "unknown" or is_chatter(mention.text) for mention in rest)
        says_something = any(term.kind not in ("unsupported", "number", "period") for term in own)
        names_someone = any(mention.kind in ("person", "value") or mention.means("team") for mention in rest)
        if GIVES_REASON.match(clause) or PURPOSE.match(clause):
            counts = len(spans) == 1
        elif (start, end) in asked:
            is_short = len(clause.split()) <= 2 and start > asked[0][0] and not is_clear
            counts = len(asked) == 1 or says_something or is_short or (is_clear and bool(own or names_someone))
        else:
            is_statement = bool(re.search(r"\b(?:i|im|we|is|was|has)\b", clause, re.IGNORECASE))
            is_fragment = is_clear and not is_statement and all(term.kind != "unsupported" for term in own)
            counts = is_fragment and bool(own or names_someone) and not any(map(_is_one_day, own))
        if counts or (start >= opening and RESTRICTS.match(clause)):
            kept += own
            continue
        dropped.append((start, end))
        if REFERS.search(question) or any(term.kind == "spend" for term in own):
            kept += [term for term in own if term.kind in FILTERS and term.kind not in named and not _is_one_day(term)]
    return blanked(text, dropped), kept


def without_inclusions(scanner: Scanner, text: str, terms: list[Term]) -> tuple[str, list[Term]]:
    """ "Including hotels" never narrows. It is dropped where the total holds it anyway, and may widen a list."""
    for word in INCLUDING.finditer(text):
        start = word.start()
        is_in_name = any(term.start <= start < term.end for term in terms)
        if is_in_name or re.search(rf"(?:{negation.NOT}|\bwithout) $", text[:start], re.IGNORECASE):
            continue
        if re.match(r" (?:me|myself|mine|my own)\b", text[word.end() :], re.IGNORECASE):
            continue
        end = _end_of_inclusion(text, word.end(), terms)
        inside = [term for term in terms if start <= term.start < end]
        outside = [term for term in terms if term not in inside]
        added, chosen = ({term.kind for term in some if term.kind in ("at", "on")} for some in (inside, outside))
        is_of_people = any(
            start <= mention.start < end
            and (mention.kind == "person" or mention.means("team"))
            and not any(term.start <= mention.start < term.end for term in inside)
            for mention in scanner.mentions
        )
        dates = [term.value for term in outside if term.kind == "period"]
        is_within_dates = all(
            not dates or any(wide[0] <= term.value[0] and term.value[1] <= wide[1] for wide in dates)
            for term in inside
            if term.kind == "period"
        )
        if is_of_people or not is_within_dates or (chosen and (added != chosen or len(chosen) > 1)):
            doubt = Term("unsupported", text[start:end].strip(), start, end)
            terms = sorted([*outside, doubt], key=lambda term: term.start)
        elif chosen:
            text = text[:start] + "and".ljust(len(word[0])) + text[word.end() :]
        else:
            text, terms = blanked(text, [(start, end)]), outside
    return text, terms


def _end_of_inclusion(text: str, start: int, terms: list[Term]) -> int:
    """A list runs on past its commas. A period after the list belongs to the whole question."""
    starts = {term.start for term in terms if term.kind in ("at", "on")}
    ends = [
        stop.start()
        for stop in INCLUSION_ENDS.finditer(text, start)
        if not (stop[0] == "," and stop.end() + 1 in starts)
    ]
    for term in terms:
        is_first = term.kind == "period" and text[start : term.start].strip().lower() in ("", "the", "my", "our")
        if term.start >= start and term.kind not in ("at", "on", "spend") and not is_first:
            ends.append(term.start)
    return min(ends)


def _is_one_day(term: Term) -> bool:
    """ "Review tomorrow" tells when the answer is needed."""
    return term.kind == "period" and bool(re.match(r"today|tomorrow|next", term.text, re.IGNORECASE))


def _clauses(text: str, terms: list[Term]) -> Iterator[tuple[int, int]]:
    start = 0
    for gap in BREAK.finditer(text):
        if not any(term.start < gap.start() < term.end for term in terms):
            if text[start : gap.start()].strip():
                yield start, gap.start()
            start = gap.end()
    if text[start:].strip():
        yield start, len(text)
