"""Gives each figure of a question its place in a formula, by its unit. One without a place is asked about."""

import re
from dataclasses import dataclass, field
from fractions import Fraction

from agents.reasoners.builtin.prefill.sums.asked import KEEPING, THERE_AND_BACK, Asked, Given
from agents.tools.phrases import mentions
from hrassist.text import words
from policies.models import Rule
from policies.rules import lookups, units
from policies.rules.variables import Variable, variables_of

MAX_VALUE = 10**9
OVERTIME = re.compile(r"\b(?:overtime|ot|extra|additional|over)\b")
# More hours than this in one week are likelier the week's total than its overtime.
LIKELY_TOTAL = 30


@dataclass
class Binding:
    figures: dict[str, Fraction] = field(default_factory=dict)
    unplaced: list[Given] = field(default_factory=list)
    currency: str = ""
    each: str = ""


def bind(rule: Rule, asked: Asked) -> Binding:
    variables, binding = variables_of(rule), Binding()
    for given in asked.figures:
        name = _place(rule, variables, given, asked) if 0 <= given.value < MAX_VALUE else None
        clashes = name in binding.figures and name != "costs"
        if name is None or clashes or (given.currency and binding.currency not in ("", given.currency)):
            binding.unplaced.append(given)
            continue
        is_doubled = name in ("miles", "kilometres") and asked.says(THERE_AND_BACK) and not asked.says("one way")
        binding.figures[name] = binding.figures.get(name, 0) + given.value * (2 if is_doubled else 1)
        binding.currency = binding.currency or given.currency
    shares = [
        Fraction(item.value) for item in variables.values() if (item.source, item.unit) == ("constant", "percent")
    ]
    if "percentage" in variables and not asked.figures and shares and asked.says(r"\b(?:most|max\w*|full)\b"):
        binding.figures["percentage"] = sum(shares, Fraction(0))
    counts = [item.unit or "days" for item in variables.values() if item.source in ("leave", "figure")]
    if rule.period in units.TIMES_A_YEAR and asked.each in units.TIMES_A_YEAR:
        binding.each = asked.each
    elif (
        not asked.figures and counts and not asked.says(r"\b(?:every|each) (?:\w+ )?(?:hour|day) (?:i|they|of|left)\b")
    ):
        if f"{asked.each}s" in counts:
            binding.each = asked.each
        elif asked.says(r"\brate\b") and not asked.each:
            binding.each = counts[0].removesuffix("s")
    return binding


def _place(rule: Rule, variables: dict[str, Variable], given: Given, asked: Asked) -> str | None:
    if given.unit and _recurs(given, variables):
        return None
    for name, variable in variables.items():
        if variable.source == "leave" and rule.defines != "leave_earned":
            if given.unit == "share" or (given.unit == "percent" and re.match(r"\W*(?:percent )?of", given.after)):
                return f"{name}_share"
            balance = lookups.balance_for(variable, next(iter(asked.balances), ""))
            unit = variable.unit or (balance.unit if balance else "days")
            if given.unit in ("days", "hours") or (not given.unit and _is_bare(given)):
                if KEEPING.search(given.before):
                    return f"{name}_kept" if given.unit in ("", unit) else None
                return name if given.unit in ("", unit) else f"{name}_{given.unit}"
        elif variable.source == "figure" and _fits(variable, given):
            return _hours(name, variable, given, asked) if variable.unit == "hours" else name
        elif variable.source == "service" and given.unit == variable.unit and not given.before.endswith("in "):
            return name
    return "periods" if rule.period in units.TIMES_A_YEAR and given.unit == f"{rule.period}s" else None


def _recurs(given: Given, variables: dict[str, Variable]) -> bool:
    """ "20 miles a day" is no total, unless the formula itself counts by the day."""
    stretch = re.match(rf"(?: ?{units.UNIT})? (?:a|an|per|each|every) (hour|day|night|week|month)\b", given.after)
    return bool(stretch) and not any(
        item.source == "figure"
        and (item.beyond or (stretch and re.search(rf"(?:per|a|each) {stretch[1]}", item.label)))
        for item in variables.values()
    )


def _fits(variable: Variable, given: Given) -> bool:
    if variable.unit == "money" and variable.value:
        # A cost that is added on top must be one of those that the clause lists.
        sides = (re.split(r"[,+;]|\band\b|\bplus\b", text) for text in (given.before, given.after))
        near = f"{next(sides)[-1]} {next(sides)[0]}"
        is_listed = set(words.content(near)) & set(words.content(variable.label))
        return given.unit in ("money", "") and bool(is_listed) and not re.search(r"\b(?:fine|ticket|penalty)", near)
    if given.unit:
        return given.unit == variable.unit or (variable.unit, given.unit) == ("shifts", "nights")
    counted = words.content(given.after)[:2]
    return variable.unit == "money" or _is_bare(given) or words.stem(variable.unit) in counted


def _is_bare(given: Given) -> bool:
    """Whether the figure stands alone, with no noun after it that would make it a count of something else."""
    following = mentions(given.after)[:1]
    if not following or not re.match(r" ?[a-z]", given.after):
        return not re.match(r"(?:st|nd|rd|th)\b", given.after)
    word = following[0]
    is_leave = word.means("leave") or (word.kind == "field" and word.name not in ("pay", "grade"))
    return is_leave or word.means("filler", "me", "them") or word.text in ("instead", "more")


def _hours(name: str, variable: Variable, given: Given, asked: Asked) -> str | None:
    """Hours of overtime, or all the hours worked? Where it could be either, they have no place."""
    beside = " ".join([*given.before.split()[-1:], given.text, *re.split(r"[,.?]", given.after)[0].split()[:3]])
    if OVERTIME.search(beside):
        return name
    if not variable.beyond:
        return None if given.value > LIKELY_TOTAL and asked.says(r"\bweek\b") and asked.says(OVERTIME) else name
    threshold = Fraction(variable.beyond)
    if given.value > threshold or (given.value > LIKELY_TOTAL and asked.says(r"\bweek\b")):
        return f"{name}_total"
    return name if given.value <= threshold / 2 else None
