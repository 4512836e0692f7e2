"""Caps and thresholds, and how each changes a formula. A floor is only noticed, so that no formula ignores it."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace

from hrassist.text import negation
from policies.rules.formulas import terms
from policies.rules.formulas.sheet import Sheet
from policies.rules.formulas.terms import Term

CAP = (
    r"(?:(?:subject )?(?:up )?to |with )?(?:an? |the )?(?:annual |overall )?(?:maximum|max|cap|ceiling|limit)"
    r"(?: [a-z]+){0,5}? (?:of|is)|(?:up to )?(?:a )?maximum|up to|at most|(?:capped|limited) (?:at|to)"
    rf"|(?:no|{negation.NOT})(?: [a-z]+){{0,3}}? (?:more than|exceed(?:ing)?)"
)
FLOOR = r"(?:minimum|at least|less than|keep|retain|maintain|left with|remain)\w*(?: [a-z]+){0,6}?"
PERIOD = r"(?: (?:a|per|each|in a|in any|every) (year|month|week|day|night|trip|claim))?"
THRESHOLD = (
    r"(?:\bhours?(?: [a-z]+){0,2} )?\b(?:over|beyond|above|in excess of|more than|exceeding|after) ([NQ].)"
    r"(?: [a-z]+){0,3}? (?:work ?)?(?:week|day)\b"
)


@dataclass(frozen=True)
class Limit:
    kind: str  # cap, floor or threshold
    term: Term
    period: str
    quote: str


def take(sheet: Sheet) -> list[Limit]:
    """Removes the limits from the sheet."""
    found = []
    patterns = {
        "threshold": f"{THRESHOLD}()" if re.search("hour|overtime", sheet.sentence, re.I) else "(?!)",
        "cap": rf"\b(?:{CAP}) ([CQV].){PERIOD}",
        "floor": rf"\b{FLOOR} ([CQV].)()",
    }
    for kind, pattern in patterns.items():
        for match in re.finditer(pattern, sheet.text):
            term, period = sheet.groups(match)
            found.append(Limit(kind, term, period or "", sheet.sentence))
        sheet.drop(pattern)
    return found


def applied(formula: Term | None, found: Sequence[Limit]) -> Term | None:
    """The term within its limits, or None if it is not clear what one of them limits."""
    for limit in found:
        formula = formula and _within(formula, limit)
    return formula


def _within(formula: Term, limit: Limit) -> Term | None:
    count = formula.count or ""
    counted = formula.variables.get(count)
    if limit.kind == "floor" or limit.term.value is None:
        return None
    if limit.kind == "threshold":
        beyond = terms.literal(limit.term.value)
        is_hourly = counted and counted.unit == "hours"
        return formula.with_variable(count, beyond=beyond, quote=limit.quote) if is_hourly else None
    cap = terms.constant("cap", limit.term, limit.quote, formula)
    if cap.unit == formula.unit:
        is_same_period = limit.period in ("", formula.per) or (limit.period == "year" and not formula.per)
        return terms.joined("min({}, {})", formula, cap) if is_same_period else None
    if counted and (counted.unit or cap.unit) == cap.unit and limit.period in ("", "year"):
        expression = re.sub(rf"\b{count}\b", f"min({count}, {cap.expression})", formula.expression)
        capped = replace(formula, expression=expression, variables=formula.variables | cap.variables)
        return capped.with_variable(count, unit=cap.unit)
    if cap.unit == "weeks" and {"years_of_service", "weekly_pay"} <= formula.variables.keys():
        return terms.joined("min({}, {} * weekly_pay)", formula, cap)
    return None
