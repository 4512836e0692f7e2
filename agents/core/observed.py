"""What a run has really seen, which is all that an answer, a thought or a calculation may draw on."""

import json
import re
from collections.abc import Collection
from fractions import Fraction
from functools import cached_property

from django.utils import timezone

from agents.core.answer import CITATION_MARK
from agents.core.model_turn import ModelTurn
from agents.core.scratchpad import Scratchpad
from agents.core.steps import OwnStep, result_of
from agents.models import Step
from agents.tools.base import Standing
from hrassist.text import calendar_names, languages, numbers, words, written_dates

MONTH = re.compile(rf"\b{calendar_names.FULL_MONTH}\b")
RULE_NUMBER = re.compile(r"^Rule \d+, ", re.MULTILINE)
# What a writer counts in their own sentence is no figure of the company's.
RHETORIC = re.compile(r" (?:things|options|ways|parts|questions|points|conditions|passages|clauses|steps)\b")
SOURCE_NUMBER = re.compile(r"^\[\d+\] ", re.MULTILINE)


class Observed:
    """The run's observations and messages. With `cited`, a passage counts only if the answer cites it."""

    def __init__(self, pad: Scratchpad, cited: Collection[int] | None = None) -> None:
        earlier = [text for run in pad.earlier_runs for text in (run.text, CITATION_MARK.sub("", run.answer))]
        asker = pad.viewer.employee
        self._given = "\n".join([pad.run.text, *earlier, str(asker or "")])
        self._observed: list[tuple[Step, str]] = []
        number = 0
        for step in pad.steps:
            # A plan or a failed call only echoes the reasoner.
            if (result := result_of(step)) is None:
                continue
            text = "" if result.standing == Standing.BAD_CALL or step.action == OwnStep.PLAN else step.observation
            if cited is not None:
                text = RULE_NUMBER.sub("", text)
                kept = "\n".join(item.passage for at, item in enumerate(result.citations, number + 1) if at in cited)
                for piece in (piece for item in result.citations for piece in (item.passage, item.quote)):
                    text = text if piece in kept else text.replace(piece, "")
            number += len(result.citations)
            self._observed.append((step, SOURCE_NUMBER.sub("", text)))
        self._replies = [result.reply for result in pad.results]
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
            # A reply repeats its query ("pay above 100"), and that is no source. Dates are the reasoner's to work out.
            query = step.action_input.get("query")
            bounds = (
                [query.get("where"), query.get("amounts")] if isinstance(query, dict) and ModelTurn.of(step) else []
            )
            asked = written_dates.ISO.sub("", json.dumps(bounds, ensure_ascii=False))
            echoed = {value for figure in numbers.find(asked) for value in figure.readings}
            known |= _figures_in(text) - echoed
        return known

    @cached_property
    def months(self) -> set[int]:
        """Named in any case or shortened, or within a date in digits."""
        named = {month for key in self.folded.split() if (month := calendar_names.month_number(key))}
        return named | {month for month, _ in self.days}

    @cached_property
    def days(self) -> set[tuple[int, int]]:
        """Each month with the numbers written near it, which covers "1 to 15 March" and "March 15th" alike."""
        days = {day for written in written_dates.find(self.text) for day in written.readings()}
        keys = self.folded.split()
        for at, key in enumerate(keys):
            if month := calendar_names.month_number(key):
                near = _figures_in(" ".join(keys[max(at - 4, 0) : at + 4]))
                days |= {(month, int(day)) for day in near}
        return days

    def is_worded_by_a_tool(self, phrase: str) -> bool:
        return any(words.fold(phrase) in words.fold(reply) for reply in self._replies)

    def is_quoted(self, phrase: str) -> bool:
        """Whether a tool showed these words."""
        return any(words.fold(phrase) in words.fold(text) for _, text in self._observed)

    def unsourced_figures(self, text: str) -> list[str]:
        unsourced = []
        for figure in numbers.find(text):
            written = text[figure.start : figure.end]
            # "One" is mostly a pronoun, and "ten" is a verb in Spanish.
            is_no_figure = (
                written.lower() == "one"
                or (written.isalpha() and RHETORIC.match(text, figure.end))
                or (written.lower() == "ten" and languages.detect(text) == "es")
            )
            if not is_no_figure and self.figures.isdisjoint(figure.readings):
                unsourced.append(written)
        return unsourced


def _figures_in(text: str) -> set[Fraction]:
    figures = {value for figure in numbers.find(text) for value in figure.readings}
    months = {Fraction(calendar_names.month_number(name) or 0) for name in MONTH.findall(text)}
    return figures | numbers.implied(text) | months
