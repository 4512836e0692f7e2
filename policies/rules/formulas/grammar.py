"""Reduces a sentence to one formula. Any figure or word of arithmetic that is left over means there is none."""

import re
from dataclasses import replace

from hrassist.text import negation
from policies.rules import units
from policies.rules.formulas import limits, terms
from policies.rules.formulas.sheet import OWNER, Sheet
from policies.rules.formulas.terms import Term
from policies.rules.variables import GENERAL, Variable

UNREAD = re.compile(
    r"[×÷+−*/]|\b(?:plus|less|minus|divid\w+|multipl\w+|reduc\w+|increas\w+ by|whichever|double|triple|half|fraction"
    r"|(?:higher|lower|greater|lesser) of|between|up to|maximum|minimum|capped|at least|exceed\w*|average[ds]?"
    r"|pro[- ]?rat\w+|part thereof|rounded|offset|depend\w+|var(?:y|ies)|typically|usually|approximately|around"
    rf"|above|below|in excess|qualifying earnings|{negation.NOT}|no longer)\b"
)
# Conditions and deadlines: they decide whether and when something is paid, and not how much.
ASIDES = (
    r"\b(?:with|after|have|has|completed?|completing|rendered|served)(?: at least| more than| a minimum of)? Q."
    r"(?: or more)?(?: of)?(?: continuous)? (?:service|employment)\b",
    r"\bwithin Q.",
    r"\bpro[- ]?rated(?=:)|\bbetween +and\b",
    r"\bnon-exempt\b|\b(?:but )?not (?:yet )?(?:taken|used)\b",
)
SERVICE = r"(?:(?:completed|full) years?(?: of service)?|years? (?:of (?:\w+ )?(?:service|employment)|worked))"
EACH = r"(?:per|for each|for every|an?|each|every)"
_WORD = r"(?!(?:and|plus|less|minus|up|above|over|subject|capped|with|is|are|equals?|at|but)\b)[a-z][a-z'-]*"
COUNT = rf"{OWNER}((?:{_WORD} ){{0,5}}?(?:{units.UNIT}|leaves?|balance|credits)\b(?: {_WORD}){{0,6}})"
COSTS = r"(?:costs?|fees?|expenses?|tuition|sales|revenue|premiums?|price|value)"
NOT_A_BALANCE = re.compile(r"\b(?:work\w*|overtime|notice|absen\w+|unpaid|taken|buy(?![- ]?back)|bought|purchas\w+)\b")


class Reader:
    def __init__(self, sheet: Sheet, leave: Variable | None) -> None:
        """`leave` is the balance that days or hours come from, where the passage is about paying for one."""
        self.sheet, self.leave = sheet, leave

    def read(self) -> Term | None:
        sheet = self.sheet
        for aside in ASIDES:
            sheet.drop(aside)
        sheet.text = re.sub(r" +", " ", sheet.text)
        self._counts()
        self._arithmetic()
        if sheet.has(r"V. up to C.") and any(sheet.term(token).uses_pay for token in sheet.tokens()):
            return None  # "3% of salary up to 50,000" may cap the salary or the result.
        found = limits.take(sheet)
        self._rates()
        formula = self._only_value()
        return None if UNREAD.search(sheet.text) else limits.applied(formula, found)

    def count(self, unit: str, label: str = "") -> Term:
        if self.leave and unit in ("days", "hours", "") and not NOT_A_BALANCE.search(label):
            variable = self.leave.model_copy(update={"unit": unit, "label": label or f"{unit} of leave"})
            return terms.named("leave", variable)
        return terms.figure(unit or "days", label)

    def _counts(self) -> None:
        sheet = self.sheet

        def counted(label: str) -> Term | None:
            unit = re.search(rf"\b{units.UNIT}\b", label)
            if UNREAD.search(label) or "service" in label or not (unit or self.leave):
                return None
            return self.count(units.plural(unit[0]) if unit else "", label.removeprefix("number of "))

        sheet.rewrite(rf"(?<=× ){COUNT}", "K", counted)
        sheet.rewrite(rf"(?<=\bis ){COUNT}(?= ×)", "K", counted)
        sheet.rewrite(
            rf"(P.) of {OWNER}((?:{_WORD} ){{0,2}}?{COSTS}(?: {COSTS})?)\b",
            "V",
            lambda share, label: terms.times(share, terms.figure("money", label)),
        )

    def _arithmetic(self) -> None:
        steps = (
            (r"\((V.)\)(?= [×÷])", lambda inner: inner),
            (r"(P.) of (V.)", _share),
            (r"(?<![×÷] )([VCNPQK].) ([×÷]) ([VCNPQK].)", _operate),
        )
        while any(self.sheet.rewrite(pattern, "V", build) for pattern, build in steps):
            pass

    def _rates(self) -> None:
        self.sheet.rewrite(rf"([VCQ].)(?: of(?: [a-z]+){{1,2}})? +{EACH} {SERVICE}", "V", _per_year_served)
        self.sheet.rewrite(rf"([VC].) {EACH} (?:[a-z-]+ )??({units.UNIT})\b((?: {_WORD}){{0,4}})", "V", self._per_unit)

    def _per_unit(self, rate: Term, unit: str, tail: str) -> Term | None:
        unit = units.plural(unit)
        single = unit.removesuffix("s")
        if rate.count or UNREAD.search(tail) or "service" in tail:
            return None
        if unit in ("years", "months") or (unit == "weeks" and rate.per == "week" and not tail):
            return replace(rate, per=single) if rate.per in ("", single) else None
        count = self.count(unit, unit + tail) if rate.uses_pay else terms.figure(unit, unit + tail)
        return terms.times(rate, count) if rate.per in ("", single) else None

    def _only_value(self) -> Term | None:
        sheet = self.sheet
        found = [(token[0], sheet.term(token)) for token in sheet.tokens()]
        named = [term for _, term in found if term.is_bare and term.uses_pay]
        worked = [(kind, term) for kind, term in found if term not in named]
        rates = [term for term in named if term.per in ("hour", "day")]
        if not worked and len(rates) == 1 and self.leave and _pays_for_leave(sheet.sentence):
            return self._for_each(rates[0])
        if len(worked) != 1 or worked[0][0] != "V" or not worked[0][1].variables:
            return None
        formula = worked[0][1]
        if not formula.unit or (formula.unit == "money" and formula.is_bare):
            return None
        if "pay" in formula.variables and not formula.variables["pay"].unit and "/" not in formula.expression:
            formula = replace(formula.with_variable("pay", unit="year"), per="" if formula.count else "year")
        for term in named:
            if _defines(term, formula, sheet.sentence):
                return replace(formula, defines=term.expression, per=term.per)
        return self._for_each(formula) if formula.per in ("hour", "day") and not formula.count else formula

    def _for_each(self, rate: Term) -> Term:
        return terms.times(rate, self.count(f"{rate.per}s"))


def _pays_for_leave(sentence: str) -> bool:
    return any(cue.search(sentence) for cue in (units.SELLING, units.PAYING_OUT))


def _defines(term: Term, formula: Term, sentence: str) -> bool:
    """ "Your hourly rate is …", but not "the overtime hourly rate is …", which holds for overtime alone."""
    if term.per not in ("hour", "day", "week") or formula.count or term.expression in formula.variables:
        return False
    is_qualified = re.search(r"\b(?:overtime|premium|holiday|weekend|call) (?:hourly|daily|weekly)", sentence, re.I)
    has_factor = re.search(r"%|\* (?!12\b|52\b|26\b)\d|^[\d.]+ \*", formula.expression)
    return formula.per in ("", term.per) and not is_qualified and not has_factor and formula.uses_pay


def _share(share: Term, whole: Term) -> Term:
    top, _, bottom = share.expression.partition(" / ")
    if top == "1" and share.value and share.value.denominator > 12:
        return terms.over(whole, Term(bottom, value=1 / share.value))
    return terms.times(share, whole)


def _operate(left: Term, sign: str, right: Term) -> Term | None:
    if left.unit == right.unit == "money":
        return None
    if sign == "÷":
        return terms.over(left, right) if right.value else None
    return None if " / " in right.expression else terms.times(left, right)


def _per_year_served(rate: Term) -> Term | None:
    # "One day for each year of service" is mostly on top of something that the sentence does not give.
    service = terms.named("years_of_service", GENERAL["years_of_service"])
    return terms.times(rate, service) if rate.unit in ("money", "weeks") else None
