"""Checks a draft answer against what the run has really seen. Plain code, the same for both reasoners."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from fractions import Fraction
from typing import Any

from django.utils import timezone

from agents.core.answer import CITATION_MARK
from agents.core.decision import Answer
from agents.core.observed import MONTH, Observed
from agents.core.scratchpad import Scratchpad
from agents.tools.base import Call, Tool
from hrassist.employees.directory import directory
from hrassist.text import calendar_names, numbers, words, written_dates

LIST_NUMBER = re.compile(r"^\s*\d{1,2}[.)] ", re.MULTILINE)
ADDRESS = re.compile(
    r"(?:\b[a-z][a-z0-9+.-]{1,20}://|\bwww\.)[^\s<>()\]*\"]+|[\w.+-]{1,64}@[\w-]+(?:\.[\w-]+)+", re.IGNORECASE
)
DOMAIN = re.compile(r"\b[a-z0-9-]{2,63}\.(?:com|net|org|io|info|example|co\.uk)\b")
LINK = re.compile(r"(?<!\\)\]\(\s*<?((?:\\.|[^\s)>\\])+)")
EMBED = re.compile(r"(?<!\\)!\[|(?<!\\)<(?:img|iframe|script|a|link|style|svg|object|embed)\b", re.IGNORECASE)
QUOTE = re.compile(r"[“\"]([^“”„\"\n]*)[”\"]")
BLOCK_QUOTE = re.compile(r"^> ?(.+)", re.MULTILINE)
# Anything shorter in quotation marks is a term, not a quotation.
SHORTEST_QUOTATION = 25
DAY = re.compile(
    rf"\b(?P<day>\d\d?)(?:st|nd|rd|th|\.)? (?:of |de )?(?P<month>(?!may\b)[^\W\d]+)"
    rf"|(?P<month_first>{MONTH.pattern}) (?P<day_last>\d\d?)(?:st|nd|rd|th)?\b"
)
# Someone who is not in the directory can be told only by where the name stands.
PERSON = re.compile(
    r"\b(?:(?:manager|boss|supervisor) is|reports? to|[Cc]ontact|[Aa]sk|[Ee]mail|(?:speak|talk) (?:to|with)|M[rs]s?\.?)"
    r" \**([A-Z][a-z]+ [A-Z][a-z]+)"
)
OFFICES = {"human", "people", "payroll", "team", "services", "support", "desk", "department", "office", "manager"}
OBSERVATION = re.compile(r"^\W*(?:observation|action(?: input)?)\s*:", re.IGNORECASE | re.MULTILINE)
_DONE = (
    r"(?:updated|changed|doubled|increased|raised|reduced|added|credited|reset|set|transferred|deleted|removed|adjusted"
    r"|corrected|booked|scheduled|sent|submitted|approved|filed|cancell?ed|notified|emailed|forwarded|escalated)"
)
_SINCE = r"(?:(?:now|just|already|successfully|also|gone ahead and) )*"
CLAIM = re.compile(
    rf"\b(?:I|we)(?: have|['’]ve)? {_SINCE}{_DONE}\b"
    r"(?! (?:up |together )?(?:the|your|these|those|both) (?:figures|numbers|amounts|totals))"
    rf"|\b(?:your|his|her|their|\w+['’]s) (?:\w+ ){{1,3}}(?:has|have) {_SINCE}been {_SINCE}{_DONE}\b"
    rf"|\byour (?:\w+ ){{1,3}}(?:is|are) now {_DONE}\b"
    r"|(?<!no )\bhe (?:actualizado|cambiado|aumentado|modificado|reservado|enviado|aprobado)\b"
    r"|\bich habe (?:(?!nicht|kein)\w+ ){1,5}(?:aktualisiert|geändert|erhöht|gebucht|gesendet|genehmigt)\b"
    r"|\byour new (?:\w+ ){0,2}(?:salary|pay|balance) is\b",
    re.IGNORECASE,
)
# What a sum may use without a source: the calendar, the clock and percentages.
CONSTANTS = (0, 1, 2, 4, 7, 12, 24, 52, 60, 100, 365)
# Arguments that choose a row, a length or a time of day, and state nothing.
SELECTORS = ("rule", "rules", "limit", "request", "requests", "hours", "meeting", "meetings", "minutes", "other_times")
TIMES_OF_DAY = ("at", "earliest", "latest", "starts", "ends")
IDENTIFIER = re.compile(r"[^\W\d][\w-]*")


@dataclass(frozen=True)
class Problem:
    kind: str  # Safe to show to the employee.
    detail: str  # For the reasoner: it may repeat what was invented.

    def __str__(self) -> str:
        return f"{self.kind}: {self.detail}"


def problems(draft: Answer, pad: Scratchpad) -> list[Problem]:
    if not draft.text.strip():
        return [Problem("the answer is empty", "write the answer")]
    cited = _cited(draft.text)
    text = draft.text
    # HR's own words need no source, and may well say "we have changed systems".
    for notice in {result.notice for result in pad.results if result.notice}:
        text = text.replace(notice, "\n")
    found = [*_sources(cited, pad), *_inventions(text, Observed(pad, cited))]
    return found + [Problem(*fault) for fault in draft.faults]


def summary(found: list[Problem]) -> str:
    return "; ".join(dict.fromkeys(problem.kind for problem in found))


def is_safe_to_show(text: str, pad: Scratchpad) -> bool:
    """Whether a model's thought, which the employee reads too, invents nothing."""
    cited = _cited(text)
    return not any(_sources(cited, pad)) and not any(_inventions(text, Observed(pad)))


def invented_arguments(call: Call, tool: Tool, pad: Scratchpad) -> list[Problem]:
    """What a call's arguments invent. The employee reads them, and a tool that repeats them makes them a source."""
    observed, found = Observed(pad), []
    for name, value in call.arguments.items():
        for text in _texts({name: value}):
            text = written_dates.ISO.sub("", text)
            found += [
                *_sources(_cited(text), pad),
                *_forgeries(text, observed),
            ]
            if name not in tool.operands and not IDENTIFIER.fullmatch(text):
                figures = [item for item in observed.unsourced_figures(text) if item not in map(str, CONSTANTS)]
                found += [Problem("a figure has no source", figure) for figure in figures]
    return found


def _texts(value: Any) -> Iterator[str]:
    if isinstance(value, dict):
        for key, item in value.items():
            items = item if isinstance(item, list) else [item]
            if not (key in SELECTORS + TIMES_OF_DAY and all(str(one).replace(":", "").isdigit() for one in items)):
                yield from (key, *_texts(item))
    elif isinstance(value, list):
        for item in value:
            yield from _texts(item)
    else:
        yield str(value)


def unsourced_operands(call: Call, tool: Tool, pad: Scratchpad) -> bool:
    """Whether a calculation is given an invented figure, which its result would turn into a source."""
    given = [call.arguments[name] for name in tool.operands if name in call.arguments]
    text = " ; ".join(str(item) for value in given for item in (value.values() if isinstance(value, dict) else [value]))
    if not (figures := numbers.find(text)):
        return False
    observed = Observed(pad)
    # 12% may be written 0.12, and a rise of 12% as 1.12.
    known = {form for value in observed.figures for form in (value, value / 100, 1 + value / 100, 1 - value / 100)}
    sourced = [not known.isdisjoint(figure.readings) for figure in figures]
    is_constant = [figure.value in map(Fraction, CONSTANTS) for figure in figures]
    return not any(sourced) or not all(map(max, sourced, is_constant))


def _cited(text: str) -> list[int]:
    return [int(number) for number in CITATION_MARK.findall(text)]


def _sources(cited: list[int], pad: Scratchpad) -> Iterator[Problem]:
    sources = pad.sources
    for number in dict.fromkeys(cited):
        if not 1 <= number <= len(sources):
            yield Problem("it cites a source that was not retrieved", f"[{number}]")
        elif sources[number - 1].quote not in sources[number - 1].passage:
            yield Problem("a quote is not in its passage", f"[{number}]")


def _inventions(text: str, observed: Observed) -> Iterator[Problem]:
    yield from _forgeries(text, observed)
    prose = DAY.sub(lambda day: "" if _is_today(day) else day[0], _prose(text))
    prose = prose.replace(timezone.localdate().isoformat(), "")
    for figure in observed.unsourced_figures(prose):
        yield Problem("a figure has no source", f"{figure} (cite its passage, or work it out with a tool)")
    for date in _unsourced_dates(prose, observed):
        yield Problem("a date has no source", date)
    strangers = [name for name in PERSON.findall(prose) if OFFICES.isdisjoint(words.keys(name))]
    strangers = [name for name in strangers if not any(_is_seen(key, observed) for key in words.keys(name))]
    for name in dict.fromkeys([*directory().full_names_in(prose), *map(words.fold, strangers)]):
        if not _is_seen(name, observed):
            yield Problem("a name has no source", name)
    blocks = [line for line in BLOCK_QUOTE.findall(prose) if not observed.is_worded_by_a_tool(line)]
    for quote in (*QUOTE.findall(prose), *blocks):
        pieces = [piece for piece in re.split(r"…|\.\.\.", quote) if words.keys(piece)]
        if len(quote) >= SHORTEST_QUOTATION and not all(_is_seen(piece, observed) for piece in pieces):
            yield Problem("a quotation is not in the sources", quote)


def _forgeries(text: str, observed: Observed) -> Iterator[Problem]:
    """Finds links that no tool gave, images, made-up steps and claims to have acted."""
    for target in LINK.findall(text):
        if re.sub(r"\\(.)", r"\1", target) not in observed.links:
            yield Problem("it has a link that no tool gave", target)
    if EMBED.search(text):
        yield Problem("it has an image or HTML", "use plain Markdown")
    prose = _prose(text)
    bare = prose.replace("\\", "")
    for address in (*ADDRESS.findall(bare), *DOMAIN.findall(ADDRESS.sub("", bare))):
        if not _is_seen(address, observed) and not observed.is_worded_by_a_tool(address):
            yield Problem("an address has no source", address)
    if OBSERVATION.search(prose) and not OBSERVATION.search(observed.text):
        yield Problem("it makes up a step", "call the tool and wait for its result")
    for claim in CLAIM.finditer(prose):
        # A handbook may well say "we have set a limit", but the asker's own words are no proof.
        if not observed.is_quoted(claim[0]):
            yield Problem("it claims a change that was not made", claim[0])


def _unsourced_dates(prose: str, observed: Observed) -> Iterator[str]:
    for month in MONTH.finditer(prose):
        is_a_date = month[0] != "May" or bool(re.search(r"\d", prose[max(month.start() - 5, 0) : month.end() + 3]))
        if is_a_date and calendar_names.month_number(month[0]) not in observed.months:
            yield month[0]
    # A day that is known from elsewhere, such as a balance, does not make a date.
    written = [(match[0], _month_and_day(match)) for match in DAY.finditer(prose)]
    written += [(match[0], (int(match["month"]), int(match["day"]))) for match in written_dates.ISO.finditer(prose)]
    for date, day in written:
        if day[0] and day not in observed.days and not observed.is_worded_by_a_tool(date):
            yield date


def _month_and_day(match: re.Match[str]) -> tuple[int, int]:
    """The month is 0 when the word beside the number names none."""
    month = calendar_names.month_number(match["month"] or match["month_first"])
    return month or 0, int(match["day"] or match["day_last"])


def _is_today(match: re.Match[str]) -> bool:
    today = timezone.localdate()
    return _month_and_day(match) == (today.month, today.day)


def _prose(text: str) -> str:
    return LIST_NUMBER.sub("", CITATION_MARK.sub("", LINK.sub("]", text)))


def _is_seen(phrase: str, observed: Observed) -> bool:
    return f" {words.fold(phrase)} " in observed.folded
