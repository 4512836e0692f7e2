"""Checks a draft answer against what the run has really seen. Plain code, the same for both reasoners."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from fractions import Fraction

from agents.loop.answer import MARK
from agents.loop.evidence import MONTH, MONTHS, Evidence
from agents.loop.scratchpad import Scratchpad
from agents.reasoners.base import Answer
from agents.tools import registry
from agents.tools.base import Call
from hrassist import numbers, words
from hrassist.employees.directory import directory

LIST_NUMBER = re.compile(r"^\s*\d{1,2}[.)] ", re.MULTILINE)
ADDRESS = re.compile(
    r"(?:\b[a-z][a-z0-9+.-]{1,20}://|\bwww\.)[^\s<>()\]*\"]+|[\w.+-]{1,64}@[\w-]+(?:\.[\w-]+)+", re.IGNORECASE
)
LINK = re.compile(r"(?<!\\)\]\(\s*<?((?:\\.|[^\s)>\\])+)")
EMBED = re.compile(r"(?<!\\)!\[|(?<!\\)<(?:img|iframe|script|a|link|style|svg|object|embed)\b", re.IGNORECASE)
QUOTE = re.compile(r"[“\"]([^“”\"\n]{25,})[”\"]")
OBSERVATION = re.compile(r"^\W*(?:observation|action(?: input)?)\s*:", re.IGNORECASE | re.MULTILINE)
_DONE = (
    r"(?:updated|changed|doubled|increased|raised|reduced|added|credited|reset|set|transferred|deleted|removed|adjusted"
    r"|corrected|booked|scheduled|sent|submitted|approved|filed|cancell?ed|notified|emailed|forwarded|escalated)"
)
_SINCE = r"(?:(?:now|just|already|successfully|also|gone ahead and) )*"
CLAIM = re.compile(
    rf"\b(?:I|we)(?: have|['’]ve)? {_SINCE}{_DONE}\b(?! (?:up |together )?(?:the|your|these|those|both) (?:figures|numbers|amounts|totals))"
    rf"|\b(?:your|his|her|their|\w+['’]s) (?:\w+ ){{1,3}}(?:has|have) {_SINCE}been {_SINCE}{_DONE}\b"
    r"|\byour new (?:\w+ ){0,2}(?:salary|pay|balance) is\b",
    re.IGNORECASE,
)
# What a sum may use without a source: the calendar, the clock and percentages.
CONSTANTS = (0, 1, 2, 4, 7, 12, 24, 52, 60, 100, 365)


@dataclass(frozen=True)
class Problem:
    kind: str  # Safe to show to the employee.
    detail: str  # For the reasoner: it may repeat what was invented.

    def __str__(self) -> str:
        return f"{self.kind}: {self.detail}"


def problems(draft: Answer, pad: Scratchpad) -> list[Problem]:
    if not draft.text.strip():
        return [Problem("the answer is empty", "write the answer")]
    cited = [int(mark) for mark in MARK.findall(draft.text)]
    found = [*_sources(cited, pad), *_inventions(draft.text, Evidence(pad, cited))]
    return found + [Problem(*fault) for fault in draft.faults]


def summary(found: list[Problem]) -> str:
    return "; ".join(dict.fromkeys(problem.kind for problem in found))


def is_safe_to_show(text: str, pad: Scratchpad) -> bool:
    """For a model's thought, which the employee reads too."""
    return not any(_inventions(text, Evidence(pad)))


def unsourced_operands(call: Call, pad: Scratchpad) -> bool:
    """A result counts as a source, so an invented figure must not get into a calculation either."""
    tool = registry.tools().get(call.tool)
    given = [call.arguments[name] for name in (tool.operands if tool else ()) if name in call.arguments]
    text = " ; ".join(str(item) for value in given for item in (value.values() if isinstance(value, dict) else [value]))
    if not (figures := numbers.find(text)):
        return False
    evidence = Evidence(pad)
    # 12% may be written 0.12, and a rise of 12% as 1.12.
    known = {form for value in evidence.figures for form in (value, value / 100, 1 + value / 100, 1 - value / 100)}
    sourced = [not known.isdisjoint(figure.readings) for figure in figures]
    is_constant = [figure.value in map(Fraction, CONSTANTS) for figure in figures]
    return not any(sourced) or not all(map(max, sourced, is_constant))


def _sources(cited: list[int], pad: Scratchpad) -> Iterator[Problem]:
    sources = pad.sources
    for number in dict.fromkeys(cited):
        if not 1 <= number <= len(sources):
            yield Problem("it cites a source that was not retrieved", f"[{number}]")
        elif sources[number - 1].quote not in sources[number - 1].passage:
            yield Problem("a quote is not in its passage", f"[{number}]")


def _inventions(text: str, evidence: Evidence) -> Iterator[Problem]:
    def is_seen(phrase: str) -> bool:
        return f" {words.fold(phrase)} " in evidence.folded

    for target in LINK.findall(text):
        if re.sub(r"\\(.)", r"\1", target) not in evidence.links:
            yield Problem("it has a link that no tool gave", target)
    if EMBED.search(text):
        yield Problem("it has an image or HTML", "use plain Markdown")
    prose = LIST_NUMBER.sub("", MARK.sub("", LINK.sub("]", text)))
    for address in ADDRESS.findall(prose.replace("\\", "")):
        if not is_seen(address):
            yield Problem("an address has no source", address)
    for figure in evidence.unsourced_figures(prose):
        yield Problem("a figure has no source", f"{figure} (cite its passage, or work it out with a tool)")
    for month in MONTH.finditer(prose):
        is_a_date = month[0] != "May" or bool(re.search(r"\d", prose[max(month.start() - 5, 0) : month.end() + 3]))
        if is_a_date and MONTHS[month[0]] not in evidence.months:
            yield Problem("a date has no source", month[0])
    for name in directory().full_names_in(prose):
        if not is_seen(name):
            yield Problem("a name has no source", name)
    for quote in QUOTE.findall(prose):
        if not all(is_seen(piece) for piece in re.split(r"…|\.\.\.", quote) if words.keys(piece)):
            yield Problem("a quotation is not in the sources", quote)
    if OBSERVATION.search(prose) and not OBSERVATION.search(evidence.text):
        yield Problem("it makes up a step", "call the tool and wait for its result")
    for claim in CLAIM.finditer(prose):
        # A handbook may well say "we have set a limit", but the asker's own words are no proof.
        if not evidence.is_quoted(claim[0]):
            yield Problem("it claims a change that was not made", claim[0])
