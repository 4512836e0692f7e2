"""Reads the figures that the reader marked, and gives each its place in a formula by its unit."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from fractions import Fraction

from agents.core.understanding import Span, Understanding
from hrassist.text import numbers, words
from policies.models import Rule
from policies.rules import lookups, units
from policies.rules.variables import Variable, variables_of

MAX_FIGURES, MAX_VALUE = 12, 10**9
# The odds from which a span's role is taken as read. Far fewer figures are kept than sold.
SURE_OF = {"quantity": 0.55, "keep": 0.85}
# The unit may stand behind a word or two: "3 unused vacation days".
UNIT_AFTER = re.compile(rf"[ -]?(?:(?!(?:an?|per|each|in|on|for|this|last|and|or) )[a-z]+ ){{0,3}}?({units.UNIT}|h)\b")
DOZEN = re.compile(r"\b(half )?(?:a )?dozen\b")
# A quantity without a number: "some of my", "a few days".
PART = re.compile(
    r"\b(?:some|several|part|(?<!the )most|an? (?:few|couple|bit|little|portion))"
    r" (?:of (?:my|it|them|the)\b|(?:of )?(?:\w+ )?(?:leave|holiday|vacation|pto|days|hours))",
    re.IGNORECASE,
)
RATE = re.compile(r" ?(?:[a-z]+ )?(?:an?|per|each|every) (way|hour|day|night|week|month)\b")
OVERTIME_HOURS = re.compile(r" ?(?:[a-z]+ ){0,2}(?:overtime|ot|extra)\b")


@dataclass(frozen=True)
class Given:
    span: Span
    # None for "a few".
    value: Fraction | None
    # "money", "percent", "share" (of a balance), a plural such as "days", or nothing.
    unit: str = ""
    currency: str = ""
    # What follows the number, in lower case.
    after: str = ""
    # For money: the words on both sides, which say what it was for.
    beside: str = ""


@dataclass
class Placing:
    # An input that is None is left for the card to ask.
    figures: dict[str, str | None] = field(default_factory=dict)
    unplaced: list[Given] = field(default_factory=list)
    currency: str = ""
    # A figure has its place, but nothing shows that it belongs there.
    is_loose: bool = False


def readings(text: str, understood: Understanding) -> list[tuple[list[Span], float]]:
    """The ways to take the figures, each with its odds, best first.

    One figure in doubt may be what is sold or what is kept. One that the reader passed over may be background too.
    """
    written = [(figure.start, figure.end) for figure in numbers.find(units.NOT_A_FIGURE.sub(_blanks, text))]
    written = written or [found.span() for found in DOZEN.finditer(text.lower())]
    marked: dict[int, Span] = {}
    for span in understood.marked("quantity", "keep")[:MAX_FIGURES]:
        # The reader may cut a number at its comma.
        touched = [(span.start, span.end), *(ends for ends in written if ends[0] < span.end and span.start < ends[1])]
        start, end = min(start for start, _ in touched), max(end for _, end in touched)
        marked[start] = span.model_copy(update={"start": start, "end": end, "words": text[start:end]})
    spans = list(marked.values())
    if len(spans) == 1 and (span := spans[0]).odds < SURE_OF[span.role]:
        other = span.model_copy(update={"role": "keep" if span.role == "quantity" else "quantity"})
        return [(spans, 0.5), ([other], 0.5)]
    if spans or not written or (wants_all(understood) and len(written) > 1):
        return [(spans, 1.0)]
    start, end = written[0][0], written[-1][1]
    guesses = [Span(role=role, words=text[start:end], start=start, end=end) for role in ("quantity", "keep")]
    return [([guesses[0]], 0.5), ([guesses[1]], 0.3), ([], 0.2)] if len(written) == 1 else [(guesses[:1], 1.0)]


def wants_all(understood: Understanding) -> bool:
    return understood.option("sum.all")[0] == "yes"


def place(rule: Rule, text: str, spans: Sequence[Span], *, is_all: bool = False) -> Placing:
    variables, placing, values = variables_of(rule), Placing(), dict[str, Fraction]()
    for given in (_read(text, span) for span in spans):
        name = _name(rule, variables, given)
        is_taken = name != "costs" and any(key.partition("_")[0] == name.partition("_")[0] for key in values)
        if (
            given.value is None
            or not name
            or is_taken
            or given.currency not in ("", placing.currency or given.currency)
        ):
            placing.unplaced.append(given)
        else:
            values[name] = values.get(name, 0) + given.value
            placing.currency = placing.currency or given.currency
            placing.is_loose |= rule.defines == "leave_lost" or (not given.unit and rule.defines == "leave_earned")
    limits = [
        Fraction(item.value) for item in variables.values() if (item.source, item.unit) == ("constant", "percent")
    ]
    if is_all and not spans and limits and "percentage" in variables:
        values["percentage"] = sum(limits, Fraction(0))
    placing.figures = {name: numbers.plain(value, 6, grouped=False) for name, value in values.items()}
    main = main_input(rule)
    # Left empty, the leave to be paid for would be the whole balance.
    is_sale = main and variables[main].source == "leave" and rule.unit == Rule.Unit.MONEY
    if main and (placing.unplaced or (is_sale and not spans and PART.search(text))):
        placing.figures = {key: value for key, value in placing.figures.items() if not key.startswith(main)}
        placing.figures[main] = None
    return placing


def main_input(rule: Rule) -> str:
    """The name of what the formula counts, if the employee may supply that."""
    sources = ("figure",) if rule.defines == "leave_earned" else ("figure", "leave")
    return next((name for name, item in variables_of(rule).items() if item.source in sources and not item.value), "")


def _blanks(found: re.Match[str]) -> str:
    return " " * len(found[0])


def _read(text: str, span: Span) -> Given:
    said, rest = span.words.lower(), text[span.end : span.end + 40].lower()
    found, before = numbers.find(said), text[max(span.start - 4, 0) : span.start].lower()
    if dozens := DOZEN.search(said):
        value, end = numbers.value_of(said[: dozens.start()]) * (6 if dozens[1] else 12), dozens.end()
    elif len(found) == 1:
        value, end, before = found[0].value, found[0].end, before + said[: found[0].start]
    elif not found and (one := re.match(rf"(half )?an? (?=(?:\w+ )?{units.UNIT}(?<!s)\b)", said)):
        value, end = Fraction(1, 2 if one[1] else 1), one.end()
    elif not found and (share := re.match(rf"{numbers.SHARE}\b", said)):
        return Given(span, numbers.share_of(*share.groups()) * 100, "share")
    else:
        return Given(span, None)
    after = said[end:] + rest
    if value >= MAX_VALUE or re.search(r"(?:^| )[-−]$", before):
        return Given(span, None)
    if sign := re.search(rf"({units.SIGN}) ?$", before) or re.match(rf" ?({units.CURRENCY_AFTER})", after):
        beside = " ".join([*text[: span.start].split()[-2:], *re.split(r"[,.+]| and ", after)[0].split()[:3]])
        return Given(span, value, "money", units.currency(sign[1]), after, beside)
    if re.match(rf" ?{units.PERCENT}", after):
        return Given(span, value, "percent", "", after)
    unit = UNIT_AFTER.match(after)
    return Given(span, value, units.plural(unit[1]) if unit else "", "", after)


def _name(rule: Rule, variables: dict[str, Variable], given: Given) -> str:
    """The input that the figure is for, or nothing."""
    # "20 miles a day" and "20 miles each way" are no totals, unless the formula itself counts so.
    rate = RATE.match(given.after) if given.unit != "percent" else None
    for name, variable in variables.items():
        if rate and not (variable.beyond or re.search(rf"(?:per|a|each) {rate[1]}", variable.label)):
            continue
        if variable.source == "leave" and rule.defines != "leave_earned":
            if form := _form_of_leave(name, variable, given):
                return form
        elif given.span.role == "keep":
            continue
        elif variable.source == "figure" and _fits(variable, given):
            return _hours(name, variable, given) if variable.beyond else name
        elif variable.source == "service" and given.unit in (variable.unit, "") and not main_input(rule):
            return name
    is_count = given.unit == f"{rule.period}s" and given.span.role != "keep" and not rate
    return "periods" if is_count and rule.period in units.TIMES_A_YEAR else ""


def _form_of_leave(name: str, variable: Variable, given: Given) -> str:
    balance = lookups.balance_for(variable)
    is_own_unit = given.unit in ("", variable.unit or (balance.unit if balance else "days"))
    if given.span.role == "keep":
        return f"{name}_kept" if is_own_unit else ""
    if given.unit == "share" or (given.unit == "percent" and re.match(r"\W*(?:percent )?of\b", given.after)):
        return f"{name}_share"
    return name if is_own_unit else f"{name}_{given.unit}" if given.unit in ("days", "hours") else ""


def _fits(variable: Variable, given: Given) -> bool:
    if variable.value:
        # A cost that is added on top must be one of those that the clause lists.
        return given.unit == variable.unit and bool(
            set(words.content(given.beside)) & set(words.content(variable.label))
        )
    if variable.unit == "percent" and (given.value or 0) > 100:
        return False
    return given.unit in ("", variable.unit) or (variable.unit == "shifts" and given.unit in ("nights", "days"))


def _hours(name: str, variable: Variable, given: Given) -> str:
    """Hours beyond a threshold, or all the hours worked? Where it could be either, they have no place."""
    threshold, value = Fraction(variable.beyond), given.value or 0
    if OVERTIME_HOURS.match(given.after) or value <= threshold / 2:
        return name
    return f"{name}_total" if value > threshold else ""
