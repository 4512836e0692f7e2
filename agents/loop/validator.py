"""Checks a draft answer against what the run has really seen. Plain code, the same for both reasoners."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from agents.loop.answer import MARK
from agents.loop.scratchpad import PLAN, Scratchpad, result_of
from agents.reasoners.base import Answer
from hrassist import numbers
from hrassist.employees.directory import directory
from hrassist.words import fold

SOURCE_NUMBER = re.compile(r"^\[\d+\] ", re.MULTILINE)
LIST_NUMBER = re.compile(r"^\s*\d{1,2}[.)] ", re.MULTILINE)


@dataclass(frozen=True)
class Problem:
    kind: str  # Safe to show to the employee.
    detail: str  # For the reasoner: it may repeat what was invented.

    def __str__(self) -> str:
        return f"{self.kind}: {self.detail}"


def problems(draft: Answer, pad: Scratchpad) -> list[Problem]:
    if not draft.text.strip():
        return [Problem("the answer is empty", "write the answer")]
    seen = _seen(pad)
    prose = LIST_NUMBER.sub("", MARK.sub("", draft.text))
    return [*_sources(draft.text, pad), *_figures(prose, seen), *_names(prose, seen)]


def summary(found: list[Problem]) -> str:
    return "; ".join(dict.fromkeys(problem.kind for problem in found))


def _seen(pad: Scratchpad) -> str:
    """All that an answer may draw on. A plan or a failed call only echoes the reasoner, so neither counts."""
    observed = [
        step.observation
        for step in pad.steps
        if step.action != PLAN and (result := result_of(step)) and not result.is_error
    ]
    earlier = [text for run in pad.earlier_runs for text in (run.text, MARK.sub("", run.answer))]
    own_name = pad.viewer.employee.name if pad.viewer.employee else ""
    return SOURCE_NUMBER.sub("", "\n".join([pad.run.text, own_name, *observed, *earlier]))


def _sources(text: str, pad: Scratchpad) -> Iterator[Problem]:
    sources = pad.sources
    for number in dict.fromkeys(int(mark) for mark in MARK.findall(text)):
        if not 1 <= number <= len(sources):
            yield Problem("it cites a source that was not retrieved", f"[{number}]")
        elif sources[number - 1].quote not in sources[number - 1].passage:
            yield Problem("a quote is not in its passage", f"[{number}]")


def _figures(text: str, seen: str) -> Iterator[Problem]:
    known = {value for figure in numbers.find(seen) for value in figure.readings}
    for figure in numbers.find(text):
        written = text[figure.start : figure.end]
        # "One" is mostly a pronoun.
        if known.isdisjoint(figure.readings) and written.lower() != "one":
            yield Problem("a figure has no source", written)


def _names(text: str, seen: str) -> Iterator[Problem]:
    known = fold(seen)
    for name in directory().full_names_in(text):
        if name not in known:
            yield Problem("a name has no source", name)
