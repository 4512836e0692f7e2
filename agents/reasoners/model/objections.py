"""Why a model's call must not run, or its thought not be shown. The employee reads both, and tools repeat arguments."""

from collections.abc import Iterator
from fractions import Fraction
from typing import Any

from django.utils import timezone

from agents.core import validator
from agents.core.answer import CITATION_MARK
from agents.core.scratchpad import Scratchpad
from agents.core.steps import result_of
from agents.reasoners.model import claims, steps
from agents.tools import registry
from agents.tools.base import Call, Standing
from hrassist.text import languages, numbers

UNSOURCED = "A figure in that call is in no result and not in the message. Read it with a tool first."
# What a sum may use without a source: the calendar, the clock and percentages.
CONSTANTS = frozenset(map(Fraction, (0, 1, 2, 4, 7, 12, 24, 52, 60, 100, 365)))
# Code reads number words in English only, so a message in another language may have held any of these.
SPELT_OUT = frozenset(map(Fraction, (*range(1, 32), "1/2")))


def may_be_shown(thought: str) -> bool:
    """A thought is not checked against any source, so it may hold no figure, mark or address."""
    return bool(thought) and not any(map(str.isnumeric, thought)) and not any(claims.forgeries(thought, ""))


def to_call(call: Call, pad: Scratchpad) -> str:
    """Empty if there is none. The employee reads it, so it repeats nothing that the model wrote."""
    tool, seen = registry.tools()[call.tool], _seen(pad)
    if hidden := [name for name in tool.hidden if name in call.arguments]:
        return f"Bad arguments. Leave out: {', '.join(hidden)}."
    texts = list(_texts(call.arguments))
    if found := [problem for text in texts for problem in claims.forgeries(text, seen)]:
        return f"Bad arguments: {validator.summary(found)}. Use only what the message or a tool gave."
    known = claims.figures_in(seen) | {Fraction(timezone.localdate().year)}
    if languages.detect(pad.run.text) != languages.ENGLISH:
        known |= SPELT_OUT
    operands = [text for name in tool.operands for text in _texts(call.arguments.get(name, []), with_keys=False)]
    # A date, a time or a bound has no space, and its card shows it. A search is repeated in no reply.
    phrases = [text for text in texts if " " in text and text not in operands and not tool.is_search]
    is_invented = any(claims.figures_not_among(known | CONSTANTS, text) for text in phrases)
    return UNSOURCED if is_invented or not _are_sourced(" ; ".join(operands), known) else ""


def _are_sourced(operands: str, known: set[Fraction]) -> bool:
    """A calculation's result would turn an invented figure into a source."""
    figures = numbers.find(operands)
    # 12% may be written 0.12, and a rise of 12% as 1.12.
    forms = {form for value in known for form in (value, value / 100, 1 + value / 100, 1 - value / 100)}
    unsourced = [figure.value for figure in figures if forms.isdisjoint(figure.readings)]
    return not figures or (len(unsourced) < len(figures) and CONSTANTS.issuperset(unsourced))


def _seen(pad: Scratchpad) -> str:
    """The conversation, and what tools have shown. A failed call only echoes the model."""
    texts = [pad.run.text, *(text for run in pad.earlier_runs for text in (run.text, run.answer))]
    results = (result_of(step) for step in (*steps.fetched(pad), *steps.chosen(pad)))
    texts += [result.observation for result in results if result and result.standing != Standing.BAD_CALL]
    return CITATION_MARK.sub("", "\n".join(texts))


def _texts(value: Any, *, with_keys: bool = True) -> Iterator[str]:
    if isinstance(value, dict):
        value = [*(value if with_keys else ()), *value.values()]
    if isinstance(value, list):
        for item in value:
            yield from _texts(item, with_keys=with_keys)
    else:
        yield str(value)
