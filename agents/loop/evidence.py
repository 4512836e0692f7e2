"""What a run has really seen, which is all that an answer, a thought or a calculation may draw on."""

import calendar
import json
import re
from collections.abc import Collection
from fractions import Fraction
from functools import cached_property

from babel.dates import get_month_names
from django.utils import timezone

from agents.loop.answer import MARK
from agents.loop.scratchpad import PLAN, Scratchpad, result_of
from agents.models import Step
from hrassist.text import languages, numbers, words

MONTHS = {name: number for number, name in enumerate(calendar.month_name) if name}
MONTH = re.compile(rf"\b(?:{'|'.join(MONTHS)})\b")
# A handbook in one language may be reported in another.
MONTH_KEYS = {
    words.fold(name): number
    for language in ("de", "es", "fil", "fr", "it", "nl", "pt", "en")
    for number, name in get_month_names(locale=language).items()
}
SHORT_MONTHS = {name[:3].lower(): number for name, number in MONTHS.items()} | {"sept": 9}
ISO_DATE = re.compile(r"\b\d{4}-(\d\d)-(\d\d)\b")
DIGIT_DATE = re.compile(r"\b(\d\d?)[./](\d\d?)[./]\d{2,4}\b")
RULE_NUMBER = re.compile(r"^Rule \d+, ", re.MULTILINE)
# What a writer counts in their own sentence is no figure of the company's.
RHETORIC = re.compile(r" (?:things|options|ways|parts|questions|points|conditions|passages|clauses|steps)\b")
SOURCE_NUMBER = re.compile(r"^\[\d+\] ", re.MULTILINE)
# Numbers that a text implies without writing them.
IMPLIED: dict[str, Fraction | int] = {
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
IMPLIED |= {
    words.fold(word): value
    for line in (
        "zwei drei vier fünf sechs sieben acht neun zehn zwölf fünfzehn zwanzig dreißig",
        "dos tres cuatro cinco seis siete ocho nueve diez doce quince veinte treinta",
        "deux trois quatre cinq six sept huit neuf dix douze quinze vingt trente",
    )
    for word, value in zip(line.split(), (*range(2, 11), 12, 15, 20, 30), strict=True)
    if word != "sept"
}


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
                [query.get("where"), query.get("amounts")]
                if isinstance(query, dict) and "turn" in step.data["memo"]
                else []
            )
            asked = ISO_DATE.sub("", json.dumps(bounds, ensure_ascii=False))
            echoed = {value for figure in numbers.find(asked) for value in figure.readings}
            known |= _figures_in(text) - echoed
        return known

    @cached_property
    def months(self) -> set[int]:
        """Named in any case or shortened, or within a date in digits."""
        named = {month for key in self.folded.split() if (month := MONTH_KEYS.get(key) or SHORT_MONTHS.get(key))}
        return named | {month for month, _ in self.days}

    @cached_property
    def days(self) -> set[tuple[int, int]]:
        """Each month with the numbers written near it, which covers "1 to 15 March" and "March 15th" alike."""
        days = {(int(month), int(day)) for month, day in ISO_DATE.findall(self.text)}
        for first, second in DIGIT_DATE.findall(self.text):
            days |= {(int(first), int(second)), (int(second), int(first))}
        keys = self.folded.split()
        for at, key in enumerate(keys):
            if month := MONTH_KEYS.get(key) or SHORT_MONTHS.get(key):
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
    figures |= {Fraction(IMPLIED[key]) for key in words.keys(text) if key in IMPLIED}
    return figures | {Fraction(MONTHS[name]) for name in MONTH.findall(text)}
