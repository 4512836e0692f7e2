"""Reads products and quotients over record fields: "annual salary divided by 260, times the days sold".

A sentence gives a formula only if every word of it has a place. Anything less is left to be quoted.
"""

import re
from dataclasses import dataclass, field

from hrassist import numbers
from policies.rules.variables import Variable

OPERATOR = re.compile(
    r",?\s*(?:(?:and |then )*(?:(?P<over>divided by)|multiplied by|times)\b|(?P<sign>[÷/×*]|\bx\b))\s*", re.I
)
COPULA = re.compile(r"(?:\b(?:is|are|equals?|be|at|of|as|pays?|paid|receives?|to)\b|[=:])\s*", re.I)
_OWNER = r"(?:(?:the|your|their|an?|his or her|employee['’]?s['’]?|current|last|gross|total)\s+)*"
PAY = re.compile(
    rf"{_OWNER}(?:bas(?:e|ic)\s+)?(?P<period>annual|yearly|monthly|weekly|daily|hourly)?\s*(?:(?:bas(?:e|ic)|gross)\s+)?"
    r"(?:salary|pay|wages?|rate)(?:\s+rate)?",
    re.I,
)
LEAVE = re.compile(
    rf"{_OWNER}(?:number of\s+)?(?:[^\W\d]+\s+){{0,3}}?(?P<noun>days?|hours?|leaves?|balance|credits)"
    r"(?:\s+(?!and\b|plus\b|less\b|minus\b|up\b|above\b|over\b|worked\b)[^\W\d]+){0,5}",
    re.I,
)
CONSTANT_TAIL = re.compile(
    r"\s*(?P<percent>%|percent|per cent)?(?:\s*(?:working |calendar |work)?(?:days|hours|months|weeks))?", re.I
)
# A limit in the same paragraph would change the result, and this grammar does not read limits.
LIMIT = re.compile(r"\b(?:up to|at most|maximum|minimum|capped|no more than|not exceed|limited to)\b", re.I)
PERIODS = {"annual": "year", "yearly": "year", "monthly": "month", "weekly": "week", "daily": "day", "hourly": "hour"}


@dataclass
class Formula:
    expression: str = ""
    variables: dict[str, Variable] = field(default_factory=dict)


def read(sentence: str, paragraph: str) -> Formula | None:
    body = sentence.rstrip(". ")
    first = OPERATOR.search(body)
    if first is None or LIMIT.search(paragraph):
        return None
    for copula in COPULA.finditer(body, 0, first.start()):
        if (formula := _product(body[copula.end() :])) and not numbers.find(body[: copula.start()]):
            return formula if "pay" in formula.variables else None
    return None


def _product(text: str) -> Formula | None:
    formula, start, sign = Formula(), 0, ""
    for operator in [*OPERATOR.finditer(text), None]:
        term = _term(text[start : operator.start() if operator else None].strip(), formula)
        if term is None:
            return None
        formula.expression += sign + term
        if operator:
            start, sign = operator.end(), " / " if operator["over"] or operator["sign"] in ("÷", "/") else " * "
    return formula


def _term(text: str, formula: Formula) -> str | None:
    if figures := numbers.find(text):
        tail = CONSTANT_TAIL.fullmatch(text, figures[0].end)
        if figures[0].start or tail is None:
            return None
        return numbers.plain(figures[0].value, 10, grouped=False) + ("%" if tail["percent"] else "")
    label = re.sub(f"^{_OWNER}", "", text, flags=re.I)
    if pay := PAY.fullmatch(text):
        variable = Variable(source="pay", label=label, unit=PERIODS.get((pay["period"] or "").lower(), ""))
    elif (leave := LEAVE.fullmatch(text)) and not re.search(r"\b(?:work|overtime|service|notice)", text, re.I):
        noun = leave["noun"].lower().rstrip("s") + "s"
        variable = Variable(source="leave", label=label, unit=noun if noun in ("days", "hours") else "")
    else:
        return None
    if variable.source in formula.variables:
        return None
    formula.variables[variable.source] = variable
    return variable.source
