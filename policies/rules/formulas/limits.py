"""Caps, floors and thresholds, and how each changes a formula."""

import re
from dataclasses import dataclass, replace

from hrassist.text import negation
from policies.rules import units
from policies.rules.formulas import terms
from policies.rules.formulas.sheet import Sheet
from policies.rules.formulas.terms import Term

CAP = (
    r"(?:(?:subject )?(?:up )?to |with )?(?:an? |the )?(?:annual |overall )?(?:maximum|max|cap|ceiling|limit)"
    r"(?: [a-z]+){0,5}? (?:of|is)|(?:up to )?(?:a )?maximum|up to|at most|(?:capped|limited) (?:at|to)"
    rf"|(?:no|{negation.NOT})(?: [a-z]+){{0,3}}? (?:more than|exceed(?:ing)?)"
)
MINIMUM = (
    r"(?:subject to |with )?(?:an? |the )?minimum(?: [a-z]+)? (?:of|is)|at least"
    rf"|(?:no|{negation.NOT})(?: [a-z]+)? less than"
)
KEPT = r"(?:keep|retain|maintain|left with|remain)\w*(?: [a-z]+){0,6}?"
PERIOD = r"(?: (?:a|per|each|in a|in any|every) (year|month|week|day|night|trip|claim))?"
THRESHOLD = (
    r"(?:\bhours?(?: [a-z]+){0,2} )?\b(?:over|beyond|above|in excess of|more than|exceeding|after) ([NQ].)"
    r"(?: [a-z]+){0,3}? (?:work ?)?(?:week|day)\b"
)


@dataclass(frozen=True)
class Limit:
    kind: str  # cap, minimum, kept or threshold
    term: Term
    period: str
    quote: str


def take(sheet: Sheet) -> list[Limit]:
    """Removes the limits from the sheet."""
    found = []
    patterns = {
        "kept": rf"\b{KEPT} (Q.)()",
        "threshold": f"{THRESHOLD}()" if re.search("hour|overtime", sheet.sentence, re.I) else "(?!)",
        "cap": rf"\b(?:{CAP}) ([CQV].){PERIOD}",
        "minimum": rf"\b(?:{MINIMUM}) ([CQV].){PERIOD}",
    }
    for kind, pattern in patterns.items():
        for match in re.finditer(pattern, sheet.text):
            term, period = sheet.groups(match)
            found.append(Limit(kind, term, period or "", sheet.sentence))
        sheet.drop(pattern)
    return found


def applied(formula: Term, limit: Limit) -> Term | None:
    """The term with the limit applied, or None if it is not clear what is limited."""
    count = formula.count
    counted = formula.variables[count] if count else None
    if limit.kind == "threshold":
        if not (count and counted and counted.unit == "hours" and limit.term.value):
            return None
        return formula.with_variable(count, beyond=terms.literal(limit.term.value), quote=limit.quote)
    function = "min" if limit.kind == "cap" else "max"
    bound = limit.term
    if bound.value is not None:
        bound = terms.constant(limit.kind, bound, limit.quote, formula)
    if bound.unit == "money":
        return _on_amount(formula, bound, limit, function)
    if count and counted and (counted.unit or bound.unit) == bound.unit:
        formula = formula.with_variable(count, unit=bound.unit)
        if limit.kind == "minimum" and counted.source == "leave":
            return formula  # The smallest sale allowed does not change what a sale pays.
        if limit.kind == "kept":
            if counted.source != "leave":
                return None
            return formula.with_variable(count, kept=bound.variables[bound.expression].value, quote=limit.quote)
        if limit.period not in ("", "year") and counted.source != "leave":
            return None
        inner = formula.substituted(count, f"{function}({count}, {bound.expression})")
        return replace(inner, variables=formula.variables | bound.variables)
    rate = terms.PAY_NAMES.get(bound.unit.removesuffix("s"), "")
    if "years_of_service" in formula.variables and limit.kind != "kept":
        if bound.unit == "years":
            inner = formula.substituted("years_of_service", f"{function}(years_of_service, {bound.expression})")
            return replace(inner, variables=formula.variables | bound.variables)
        if rate in formula.variables:
            return terms.joined(f"{function}({{}}, {{}} * {rate})", formula, bound)
    if bound.unit == formula.unit and limit.kind != "kept":
        return terms.joined(f"{function}({{}}, {{}})", formula, bound)
    if limit.kind == "cap" and not count and bound.unit == f"{formula.per}s":
        # How long a recurring payment lasts.
        longest = bound.variables[bound.expression]
        return replace(formula, variables=formula.variables | {"longest": longest})
    return None


def _on_amount(formula: Term, bound: Term, limit: Limit, function: str) -> Term | None:
    if formula.unit != "money" or limit.kind == "kept":
        return None
    scale = ""
    if limit.period in units.TIMES_A_YEAR and formula.per in units.TIMES_A_YEAR and limit.period != formula.per:
        if formula.per != "year":
            return None
        scale = f" * {units.TIMES_A_YEAR[limit.period]}"
    elif limit.period in ("week", "day", "night") and limit.period != formula.per:
        return None
    return terms.joined(f"{function}({{}}, {{}}{scale})", formula, bound)
