"""Reads a passage's sentences together, since a cap or a threshold often stands beside its formula."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import lru_cache

from hrassist.text import sentences, words
from policies.rules import units
from policies.rules.formulas import grammar, limits, schemes, terms
from policies.rules.formulas.sheet import Sheet
from policies.rules.formulas.tables import Column
from policies.rules.formulas.terms import Term
from policies.rules.variables import Variable

MAX_SENTENCE = 600
# Most sentences of a handbook hold no sum, and are passed over at the cost of this one search.
WORTH_READING = re.compile(
    r"[%$€£₱₹×÷=]|\d ?p\b|\b(?:percent|per cent|cents|pence|rs|inr|php|usd|eur|gbp|aud|cad|dollars"
    r"|euros|pesos|salar|wage"
    r"|multipl|divid"
    r"|rate\b|paid|payroll|payday|pay\b|double|time.and|carr[yi]|roll|accumul|accru|earn|credited"
    r"|work(?:ing)? ?day|hours?\b)",
    re.IGNORECASE,
)
EXAMPLE = re.compile(r"\b(?:for (?:example|instance)|e\.g\.|example:|illustrat)", re.IGNORECASE)
CHANGES_IT = re.compile(
    r"\b(?:reduc\w+|deduct\w+|offset|multiplied|increase[sd]? (?:by|to)|rises? to|drops? to|halved|doubled|fraction"
    r"|rounded|part[- ]years?|partial years?|thereafter)\b",
    re.IGNORECASE,
)
AT_COST = re.compile(
    r"^(.{3,60}?) (?:is|are|will be|can be|may be) (?:also )?\w+ (?:at (?:actual )?cost|in full)", re.I
)
OF_SALARY = re.compile(r"(?:percent(?:age)?|%|share) of (?:your |the )?(?:annual |bas(?:e|ic) |gross )*salary", re.I)
# Words with which a sentence points back at the payment without naming a new one.
POINTERS = frozenset(
    words.content(
        "payment payout amount total benefit award employees staff company contribution match claim reimbursement year"
        " receive paid pay however case event entitlement overall subject always calendar per guaranteed"
    )
)


@dataclass(frozen=True)
class Draft:
    clause: str
    term: Term
    # Set where the rule is about something narrower than its section.
    title: str = ""


def read_passage(text: str, headings: Sequence[str], own: Sequence[Column], others: Sequence[Column]) -> list[Draft]:
    """`headings` run from the nearest outwards. `own` and `others` are table columns here and in the document."""
    return _Passage(text, headings, [*own, *others]).drafts(own)


def has_amount(sentence: str) -> bool:
    """Whether it gives money or a share, other than as an example."""
    return not EXAMPLE.search(sentence) and any(token[0] in "CP" for token in Sheet(sentence).tokens())


class _Passage:
    def __init__(self, text: str, headings: Sequence[str], columns: Sequence[Column]) -> None:
        self.text, self.headings = text, headings
        self.lines = [line for line in text.split("\n") if line]
        self.headers = [(column.name, column.term) for column in columns if column.term.unit == ""]
        self.sentences: list[sentences.Sentence] = []
        for sentence in sentences.split(text):
            last = self.sentences[-1] if self.sentences else None
            if last and last.line == sentence.line and last.text.endswith((" Rs.", " Php.")):
                self.sentences[-1] = replace(last, text=text[last.start : sentence.end], end=sentence.end)
            elif len(sentence.text) <= MAX_SENTENCE and not sentences.is_table_row(sentence.text):
                self.sentences += [] if EXAMPLE.search(sentence.text) else [sentence]

    def drafts(self, columns: Sequence[Column]) -> list[Draft]:
        read = {item: list(self._read(item)) for item in self.sentences if WORTH_READING.search(item.text)}
        formulas = {item: found for item, found in read.items() if found}
        payments = sum(not term.defines for found in formulas.values() for term in found)
        drafts = []
        for sentence, found in formulas.items():
            if not payments and found[0].defines in ("daily_rate", "hourly_rate") and (leave := self._sold(sentence)):
                # A section on selling leave that gives only the rate.
                rate = terms.pay(found[0].per)
                found.append(terms.times(rate, grammar.Reader(Sheet(""), leave).count(f"{rate.per}s")))
            for term in found:
                beside = [item for item in self.sentences if item not in formulas]
                whole = term if term.defines else self._with_neighbours(term, sentence, beside, payments <= 1)
                if whole:
                    drafts += [Draft(sentence.text, item) for item in (whole, *_in_time(whole))]
        return drafts + list(self._from_tables(columns, drafts))

    def _read(self, sentence: sentences.Sentence) -> Iterator[Term]:
        sheet = Sheet(sentence.text, self.headers)
        leave, line = self._leave(sentence), self.lines[sentence.line]
        implied = [
            schemes.leave_lost(sheet, line, leave) or schemes.leave_earned(sheet, leave) or schemes.paycheck(sheet),
            *schemes.working_day(sheet),
        ]
        if any(implied):
            yield from filter(None, implied)
        elif sheet.tokens():
            is_match = re.search(r"\bmatch", sentence.text, re.IGNORECASE)
            text = sheet.text
            formula = schemes.match(sheet)
            if not formula and not is_match and sheet.text == text:
                formula = grammar.Reader(sheet, self._sold(sentence)).read()
            yield from filter(None, [formula])

    def _leave(self, sentence: sentences.Sentence) -> Variable:
        before, _, after = self.lines[sentence.line].partition(sentence.text)
        named_in = list(filter(None, [sentence.text, *self.headings[:1], before, *self.headings[1:], after]))
        return Variable(source="leave", label="leave", named_in=[text[:300] for text in dict.fromkeys(named_in)])

    def _sold(self, sentence: sentences.Sentence) -> Variable | None:
        """The balance, if this paragraph is about paying for leave."""
        text = " ".join([*self.headings[:1], self.lines[sentence.line]])
        is_leave = re.search(r"\b(?:leaves?|holidays?|vacation|pto|time off|days?|credits)\b", text, re.IGNORECASE)
        is_paid_for = units.SELLING.search(text) or units.PAYING_OUT.search(text)
        is_other = re.search(r"\b(?:overtime|unpaid|buy(?![- ]?back)|purchas\w+)\b", sentence.text, re.IGNORECASE)
        return self._leave(sentence) if is_leave and is_paid_for and not is_other else None

    def _with_neighbours(
        self, formula: Term, own: sentences.Sentence, beside: Sequence[sentences.Sentence], is_alone: bool
    ) -> Term | None:
        subject = set(words.content(" ".join([own.text, *self.headings[:1]]))) | POINTERS
        counted = formula.variables[formula.count] if formula.count else None
        is_sale = counted is not None and counted.source == "leave"
        costs = None
        for sentence in beside:
            is_near = sentence.line == own.line
            if not (is_near or is_alone):
                continue
            if (cost := AT_COST.match(sentence.text)) and counted and counted.unit in ("miles", "kilometres"):
                costs = Variable(source="figure", label=cost[1].lower(), unit="money", value="0", quote=sentence.text)
                continue
            found, other_words = _limits_in(sentence.text)
            is_about_it = other_words <= subject
            if is_sale and found:
                if schemes.CARRYING.search(sentence.text) and not units.SELLING.search(sentence.text):
                    continue
                is_about_it = bool(units.SELLING.search(sentence.text)) or (is_near and is_about_it)
                is_about_it |= found[0].kind == "kept"
            for limit in found:
                limited = limits.applied(formula, limit)
                if limited and (is_about_it or limit.kind == "threshold"):
                    formula = limited
                elif limit.kind != "threshold" and (is_about_it or (limited and is_near)):
                    return None
            if is_near and not found and CHANGES_IT.search(sentence.text) and not re.search("tax", sentence.text):
                return None
        return terms.joined("{} + {}", formula, terms.named("costs", costs)) if costs else formula

    def _from_tables(self, columns: Sequence[Column], drafts: Sequence[Draft]) -> Iterator[Draft]:
        used = {name for draft in drafts for name in draft.term.variables}
        shares = [column for column in columns if not column.term.unit]
        for column in columns:
            if column.term.unit:
                yield Draft(column.text, column.term, column.header)
            elif column.term.expression not in used and (
                OF_SALARY.search(column.header) or (len(shares) == 1 and OF_SALARY.search(self.text))
            ):
                yield Draft(column.text, terms.times(terms.pay("year", "annual salary"), column.term), column.header)


@lru_cache(maxsize=256)
def _limits_in(sentence: str) -> tuple[tuple[limits.Limit, ...], frozenset[str]]:
    """Its limits and its other words. Every formula of a passage asks this of the same sentences."""
    sheet = Sheet(sentence)
    for aside in grammar.ASIDES:
        sheet.drop(aside)
    found = limits.take(sheet)
    return tuple(found), frozenset(words.content(re.sub(r"[A-Z].", " ", sheet.text)))


def _in_time(formula: Term) -> Iterator[Term]:
    """So many weeks' pay for each year of service is also a number of weeks."""
    if "years_of_service" not in formula.variables:
        return
    for name, unit in (("weekly_pay", "weeks"), ("monthly_pay", "months")):
        rest = {key: item for key, item in formula.variables.items() if key != name}
        expression = formula.expression.replace(f" * {name}", "")
        is_only_time = name not in expression and all(
            item.source != "pay" and item.unit != "money" for item in rest.values()
        )
        if name in formula.variables and is_only_time:
            yield Term(expression, rest, unit)
