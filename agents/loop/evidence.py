"""What a run has really seen, which is all that an answer, a thought or a calculation may draw on."""

import calendar
import json
import re
from collections.abc import Collection
from fractions import Fraction
from functools import cached_property

from django.utils import timezone

from agents.loop.answer import MARK
from agents.loop.scratchpad import PLAN, Scratchpad, result_of
from agents.models import Step
from hrassist import numbers, words

MONTHS = {name: number for number, name in enumerate(calendar.month_name) if name}
MONTH = re.compile(rf"\b(?:{'|'.join(MONTHS)})\b")
ISO_DATE = re.compile(r"\b\d{4}-(\d\d)-\d\d\b")
SOURCE_NUMBER = re.compile(r"^\[\d+\] ", re.MULTILINE)
# Numbers that a text implies without writing them.
IMPLIED = {
    "half": Fraction(1, 2),
    "double": 2,
    "twice": 2,
    "both": 2,
    "triple": 3,
    "dozen": 12,
    "first": 1,
    "second": 2,
}
IMPLIED |= {"third": 3, "fourth": 4, "fifth": 5, "sixth": 6, "once": 1, "a": 1, "an": 1}


class Evidence:
    """With `cited`, a policy passage counts only if its number is among them: a figure needs its own source."""

    def __init__(self, pad: Scratchpad, cited: Collection[int] | None = None) -> None:
        earlier = [text for run in pad.earlier_runs for text in (run.text, MARK.sub("", run.answer))]
        asker = pad.viewer.employee
        self._given = "\n".join([pad.run.text, *earlier, str(asker or "")])
        self._observed: list[tuple[Step, str]] = []
        number = 0
        for step in pad.steps:
            # A plan or a failed call only echoes the reasoner.
            if (result := result_of(step)) is None:
                continue
            text = "" if result.is_error or step.action == PLAN else step.observation
            for citation in result.citations:
                number += 1
                if cited is not None and number not in cited:
                    text = text.replace(citation.passage, "")
            self._observed.append((step, SOURCE_NUMBER.sub("", text)))
        self.links = {link for result in pad.results for link in result.links}

    @cached_property
    def text(self) -> str:
        return "\n".join([self._given, *(text for _, text in self._observed)])

    @cached_property
    def folded(self) -> str:
        return f" {words.fold(self.text)} "

    @cached_property
    def figures(self) -> set[Fraction]:
        known = _figures_in(self._given) | {Fraction(timezone.localdate().year)}
        for step, text in self._observed:
            # A reply repeats its query ("pay above 99,999"), and that is no source. Dates are the reasoner's to work out.
            query = step.action_input.get("query")
            asked = (
                ISO_DATE.sub("", json.dumps(query.get("where", ""), ensure_ascii=False))
                if isinstance(query, dict)
                else ""
            )
            echoed = {value for figure in numbers.find(asked) for value in figure.readings}
            known |= _figures_in(text) - echoed
        return known

    @cached_property
    def months(self) -> set[int]:
        """Named in any case or shortened, or within a date in digits."""
        named = {
            number
            for name, number in MONTHS.items()
            if re.search(rf" {name[:3].lower()}(?:{name[3:]}|t)? ", self.folded)
        }
        return named | {int(month) for month in ISO_DATE.findall(self.text)}

    def is_quoted(self, phrase: str) -> bool:
        """Whether a tool showed these words."""
        return any(words.fold(phrase) in words.fold(text) for _, text in self._observed)

    def unsourced_figures(self, text: str) -> list[str]:
        written = ((text[figure.start : figure.end], figure.readings) for figure in numbers.find(text))
        # "One" is mostly a pronoun.
        return [figure for figure, readings in written if self.figures.isdisjoint(readings) and figure.lower() != "one"]


def _figures_in(text: str) -> set[Fraction]:
    figures = {value for figure in numbers.find(text) for value in figure.readings}
    figures |= {Fraction(IMPLIED[key]) for key in words.keys(text) if key in IMPLIED}
    return figures | {Fraction(MONTHS[name]) for name in MONTH.findall(text)}
