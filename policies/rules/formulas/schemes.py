"""Clauses that imply a sum without spelling it out: matches, carry-over, accrual, paydays and the working day."""

import re
from collections.abc import Iterator
from dataclasses import replace

from hrassist.text import numbers
from policies.rules import units
from policies.rules.formulas import limits, terms
from policies.rules.formulas.grammar import EACH, UNREAD
from policies.rules.formulas.sheet import OWNER, Sheet
from policies.rules.formulas.terms import Term
from policies.rules.variables import Variable

CARRYING = re.compile(
    r"\b(?:carr(?:y|ie[ds]|ying)\w*|roll(?:ed|ing|s)?[- ]?(?:\w+ ){0,5}?over|rollover)\b", re.IGNORECASE
)
PAYDAYS = {
    r"\bsemi-?monthly\b|\btwice a month\b": 24,
    r"\bbi-?weekly\b|\bfortnightly\b|\bevery (?:other|second|two) (?:week|\w+day)": 26,
    r"(?<![-\w])monthly\b|\b(?:each|every) month\b": 12,
}


def match(sheet: Sheet) -> Term | None:
    """A formula for the employer's match of an employee's contribution, at one rate."""
    of_pay = rf"of (?:V.|{OWNER}(?:pay|salary))"
    pattern = rf"(?:(P.)[a-z ,'-]*? )?up to (P.) {of_pay}"
    is_yearly = all(sheet.term(token).per in ("", "year") for token in sheet.tokens())
    if not is_yearly or not (found := sheet.find(pattern)) or sheet.has("maximum (?:\\w+ )?match|match of up to"):
        return None  # "A match of up to 4%" may cap the match, and not what is matched.
    rate, most = found
    cap = terms.constant("cap", Term("", unit="percent", value=most.value * 100))
    own, salary = terms.figure("percent", "contribution"), terms.pay("year", "annual salary")
    formula = terms.joined("min({}, {}) * {}", own, cap, salary, unit="money", per="year")
    sheet.drop(pattern)
    capped = limits.applied(terms.times(rate, formula) if rate else formula, limits.take(sheet))
    return None if sheet.tokens() or UNREAD.search(sheet.text) else capped


def leave_lost(sheet: Sheet, paragraph: str, leave: Variable) -> Term | None:
    """A formula for the leave above the carry-over cap, which is lost."""
    is_about_carrying = CARRYING.search(sheet.sentence) or (CARRYING.search(paragraph) and sheet.has("accumulat|total"))
    if not is_about_carrying or units.SELLING.search(sheet.sentence) or len(sheet.tokens()) != 1:
        return None
    found = sheet.find(rf"\b(?:{limits.CAP}|only|carry (?:over|forward)) (Q.)")
    if not found or found[0].unit not in ("days", "hours"):
        return None
    balance = terms.named("leave", leave.model_copy(update={"unit": found[0].unit}))
    return replace(terms.joined("max({} - {}, 0)", balance, terms.constant("cap", found[0])), defines="leave_lost")


def leave_earned(sheet: Sheet, leave: Variable) -> Term | None:
    if not sheet.has(r"\b(?:accru|earn|credit|accumulat)"):
        return None
    found = sheet.find(
        rf"(Q.)(?: of(?: (?!year|annum)[a-z]+){{1,3}}?)? {EACH} (?:(?:full|completed?|calendar) )*month\b"
    )
    if not found or found[0].unit not in ("days", "hours"):
        return None
    rate = found[0]
    others = [term for token in sheet.tokens() if (term := sheet.term(token)) is not rate]
    # The yearly total may be given beside it. Any other figure is a tier or a cap that was not read.
    if any(term.unit != rate.unit or abs(term.value - 12 * rate.value) > 0.5 for term in others):
        return None
    formula = terms.joined("{} * {}", terms.constant("rate", rate), terms.figure("months"))
    variables = formula.variables | {"leave": leave.model_copy(update={"unit": rate.unit})}
    return replace(formula, variables=variables, defines="leave_earned")


def paycheck(sheet: Sheet) -> Term | None:
    sentence = sheet.sentence.lower()
    if not re.match(r"(?:your )?(?:salary|salaries|wages|employees) (?:is|are) paid (?!an? |the |for )", sentence):
        return None
    counts = [count for pattern, count in PAYDAYS.items() if re.search(pattern, sentence)]
    if len(counts) != 1 or any(token[0] in "CP" for token in sheet.tokens()):
        return None
    # Where the payments are counted too, a thirteenth makes each one smaller.
    if (stated := sheet.find(r"(N.) (?:equal )?(?:pay|instal)")) and stated[0].value != counts[0]:
        return None
    salary = terms.pay("year", "annual salary")
    return replace(terms.joined(f"{{}} / {counts[0]}", salary, per=""), defines="paycheck")


def working_day(sheet: Sheet) -> Iterator[Term]:
    """Formulas that convert leave between days and hours, from a working day's stated length."""
    found = re.search(r"\b(?:standard|normal|working) (?:work ?)?day is ([\d.]+) hours\b", sheet.sentence, re.I)
    if not found or len(figures := numbers.find(found[1])) != 1 or not 4 <= figures[0].value <= 12:
        return
    hours = Term(terms.literal(figures[0].value), unit="hours", value=figures[0].value)
    yield replace(hours, defines="hours_per_day")
    length = terms.constant("hours_per_day", hours)
    for unit, other, sign in (("days", "hours", "/"), ("hours", "days", "*")):
        balance = terms.named("leave", Variable(source="leave", label=f"{other} of leave", unit=other))
        yield replace(terms.joined(f"{{}} {sign} {{}}", balance, length, unit=unit), defines=f"leave_in_{unit}")
