"""Clauses that imply a sum without spelling it out: matches, carry-over, accrual, paydays and the working day."""

import re
from collections.abc import Iterator
from dataclasses import replace

from policies.rules import units
from policies.rules.formulas import limits, terms
from policies.rules.formulas.grammar import EACH
from policies.rules.formulas.sheet import OWNER, Sheet
from policies.rules.formulas.terms import Term
from policies.rules.variables import Variable

CARRYING = re.compile(
    r"\b(?:carr(?:y|ie[ds]|ying)\w*|roll(?:ed|ing|s)?[- ]?(?:\w+ ){0,5}?over|rollover)\b", re.IGNORECASE
)
PAYDAYS = {
    r"\bsemi-?monthly\b|\btwice (?:a|each|per) month\b": 24,
    r"\bbi-?weekly\b|\bfortnight(?:ly)?\b|\bevery (?:other|second) (?:week|\w+day)\b|\bevery (?:two|2) weeks\b": 26,
    r"\bevery (?:four|4) weeks\b|\bfour-weekly\b": 13,
    r"(?<!semi-)(?<!bi-)\bmonthly\b|\b(?:of )?(?:each|every) month\b": 12,
    r"(?<![-i])\bweekly\b|\bevery (?:week|friday|thursday)\b": 52,
}


def match(sheet: Sheet) -> Term | None:
    """A formula for the employer's match of an employee's contribution."""
    if not sheet.has(r"\bmatch|P.(?: that)? you (?:put|contribute|save|pay)"):
        return None
    own = terms.figure("percent", "contribution")
    salary = terms.pay("year", "annual salary")
    of_pay = rf"(?: of (?:V.|{OWNER}(?:eligible |pensionable )?(?:pay|salary|compensation)))"
    if any(sheet.term(token).per not in ("", "year") for token in sheet.tokens()):
        return None
    tiers = rf"(P.) (?:of|on) the first (P.){of_pay}?[a-z ,]*? (?:and|plus) (P.) (?:of|on) the next (P.){of_pay}?"
    single = rf"(?:(P.)[a-z ,'-]*? )?(?:up to(?: a maximum of)?|(?:of|on) the first) (P.){of_pay}"
    if found := sheet.find(tiers):
        first, step, second, more = found
        template = "({1} * min({0}, {2}) + {3} * min(max({0} - {2}, 0), {4})) * {5}"
        bounds = [_percentage("tier", step), _percentage("cap", more)]
        formula = terms.joined(template, own, first, bounds[0], second, bounds[1], salary, unit="money", per="year")
        sheet.drop(tiers)
    elif found := sheet.find(single):
        rate, most = found
        if rate and rate.value != 1 and sheet.has(r"maximum (?:\w+ )?match|match of up to"):
            return None  # The cap may be on the match, and not on what is matched.
        formula = terms.joined("min({}, {}) * {}", own, _percentage("cap", most), salary, unit="money", per="year")
        formula = terms.times(rate, formula) if rate and rate.value != 1 else formula
        sheet.drop(single)
    else:
        return None
    capped: Term | None = replace(formula, per="year")
    for limit in limits.take(sheet):
        capped = capped and limits.applied(capped, limit)
    return None if sheet.tokens() or sheet.has(r"\b(?:not|plus|double)\b") else capped


def _percentage(name: str, share: Term) -> Term:
    return terms.constant(name, Term("", unit="percent", value=(share.value or 0) * 100))  # type: ignore[arg-type]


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
    found = sheet.find(rf"(Q.)(?: [a-z]+){{0,5}}? {EACH} (?:(?:full|completed?|calendar) )*month\b")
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
    subject = r"\b(?:salar(?:y|ies)|wages|employees|staff|you|payroll|paydays?|pay)\b(?: \w+){0,2} "
    if not re.search(rf"^\W*(?:all |your |our )?{subject}(?:paid|runs?|is|are)\b", sentence):
        return None
    stated = sheet.find(r"(N.) (?:equal )?(?:pay ?checks|pay ?cheques|pay periods|instal?lments|payments)")
    counts = [count for pattern, count in PAYDAYS.items() if re.search(pattern, sentence)]
    if any(token[0] in "CP" for token in sheet.tokens()) or not (stated or len(counts) == 1):
        return None
    if not stated and not re.search(r"\b(?:paid|payroll|paydays?)\b", sentence):
        return None
    divisor = stated[0] if stated else Term(str(counts[0]))
    return replace(terms.joined("{} / {}", terms.pay("year", "annual salary"), divisor, per=""), defines="paycheck")


def working_day(sheet: Sheet) -> Iterator[Term]:
    """Formulas that convert leave between days and hours, from a working day's stated length."""
    day = r"(?:(?:standard|normal|regular|full|working|work) ?)+day"
    found = (
        sheet.find(rf"\b{day}(?: of \w+)? (?:is|equals|=|consists of|lasts|counts as|means) (Q.)")
        or sheet.find(
            r"Q. (?:of \w+ )?(?:is|equals|=|counts as) (Q.)" if re.search(ONE_DAY, sheet.sentence) else "(?!)"
        )
        or sheet.find(rf"\b(?:an?|standard|normal) (Q.) (?:{day}|day)\b")
    )
    if not found or found[0].unit != "hours" or not 4 <= found[0].value <= 12:
        return
    yield Term(found[0].expression, unit="hours", defines="hours_per_day")
    length = terms.constant("hours_per_day", found[0])
    for unit, other, sign in (("days", "hours", "/"), ("hours", "days", "*")):
        balance = terms.named("leave", Variable(source="leave", label=f"{other} of leave", unit=other))
        yield replace(terms.joined(f"{{}} {sign} {{}}", balance, length, unit=unit), defines=f"leave_in_{unit}")


ONE_DAY = re.compile(r"\b(?:one|1) (?:\w+ )?day\b", re.IGNORECASE)
