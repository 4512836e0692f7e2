"""Turns the arithmetic that a message spells out into an expression."""

import re
from collections.abc import Sequence

from agents.core.candidates import Candidate
from agents.tools.base import Call, Request, Result
from hrassist.errors import Refusal
from hrassist.text import numbers
from hrassist.text.arithmetic import Expression
from policies.rules import units

_N = r"(\d[\d.]*)"
# How formulas are spoken, and what each form stands for. The order matters.
SPOKEN = (
    (r"\s*(?:percent|per cent)\b", "%"),
    (rf"{units.SIGN}|(?<=\d) ?(?:{units.CURRENCY_AFTER}|{units.UNIT}\b)", ""),
    (rf"\b(?:average|mean) of ((?:{_N},? (?:and )?)+{_N})", lambda found: _mean(re.findall(_N, found[1]))),
    (rf"\bsquare root of {_N}", r"\1 ^ 0.5"),
    (rf"\bwhat ?% (?:is )?{_N} (?:out )?of {_N}", r"\1 / \2 * 100"),
    (rf"{_N}% off {_N}", r"\2 * (1 - \1%)"),
    (rf"\b(?:split|divide) {_N} (?:between|by|into|among)", r"\1 /"),
    (rf"\bmultiply {_N} by", r"\1 *"),
    (r"(?<=[\d%)]) ?(?:plus|add)\b", " +"),
    (r"(?<=[\d%)]) ?(?:minus|less|take away)\b", " -"),
    (r"(?<=[\d%)]) ?(?:times|x|multiplied by|at)(?= ?[\d(])|(?:(?<=%)|(?<=\))) (?:of|on)\b", " *"),
    (r"(?<=[\d%)]) ?(?:(?:divided?|split|shared) (?:by|between)|over)\b", " /"),
    (r"(\d+/\d+) of\b", r"\1 *"),
    # A percentage on top of an amount is a share of that amount.
    (rf"(?<![\d.*/] )(?<![\d.*/]){_N} ?([-+]) ?{_N}%(?! ?[*/])", r"\1 * (1 \2 \3%)"),
)
SUM = re.compile(r"[-(\d][\d\s.%()+\-*/^×÷]*")
# What is left of the odds when the message has a figure that the expression does not use.
FIGURE_LEFT_OUT = 0.55


def candidates(request: Request) -> list[Candidate]:
    # "Times 3" goes on from the last result.
    for text in (request.text, f"{request.earlier.get('value', '')} {request.text}"):
        if found := expression_in(text):
            expression, is_whole = found
            fit = 1.0 if is_whole else FIGURE_LEFT_OUT
            return [Candidate(label="Work out the sum", fit=fit, values={"expression": expression})]
    return []


def work_out(request: Request, results: Sequence[Result]) -> tuple[str, Call] | None:
    return None if results else ("This is plain arithmetic.", Call("calculate", request.chosen))


def expression_in(text: str) -> tuple[str, bool] | None:
    """The one sum in a text such as "what's 15 percent of 80?", and whether it uses every figure."""
    text = re.sub(rf"\b{numbers.SHARE} of\b", lambda found: f"({numbers.share_of(*found.groups())}) of", text.lower())
    for figure in reversed(numbers.find(text)):
        text = text[: figure.start] + numbers.plain(figure.value, 20, grouped=False) + text[figure.end :]
    for pattern, symbols in SPOKEN:
        text = re.sub(pattern, symbols, text)
    sums = [found[0].strip(" .") for found in SUM.finditer(text) if len(numbers.find(found[0])) > 1]
    if len(sums) != 1:
        return None
    try:
        Expression(sums[0])
    except Refusal:
        return None
    return sums[0], len(numbers.find(sums[0])) == len(numbers.find(text))


def _mean(figures: list[str]) -> str:
    return f"({' + '.join(figure.rstrip('.') for figure in figures)}) / {len(figures)}"
