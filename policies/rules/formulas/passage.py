"""Reads a passage's sentences together, since a cap or a threshold often stands beside its formula."""

import re
from collections.abc import Sequence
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
EXAMPLE = re.compile(r"\b(?:for (?:example|instance)|e\.g\.|example:|illustrat)", re.IGNORECASE)
CHANGES_IT = re.compile(
    r"\b(?:reduc\w+|deduct\w+|offset|multiplied|increase[sd]? (?:by|to)|rises? to|drops? to|halved|doubled|fraction"
    r"|rounded|part[- ]years?|partial years?|thereafter)\b",
    re.IGNORECASE,
)
MUST_REMAIN = re.compile(r"\b(?:keep|retain|maintain|remain|left with)", re.IGNORECASE)
AT_COST = re.compile(
    r"^(.{3,60}?) (?:is|are|will be|can be|may be) (?:also )?\w+ (?:at (?:actual )?cost|in full)", re.I
)
# Words with which a sentence points back at the payment without naming a new one.
POINTERS = "payment payout amount total benefit award employees staff company claim year receive pay however subject"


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
        formulas = {item: found for item in self.sentences if (found := self._read(item))}
        payments = sum(not term.defines for found in formulas.values() for term in found)
        drafts = []
        for sentence, found in formulas.items():
            # With several payments in a passage, only its own paragraph is surely about each.
            beside = [item for item in self.sentences if item not in formulas]
            beside = [item for item in beside if item.line == sentence.line or payments <= 1]
            subject = set(words.content(" ".join([sentence.text, *self.headings[:1], POINTERS])))
            whole = (term if term.defines else _with_neighbours(term, sentence, beside, subject) for term in found)
            drafts += [Draft(sentence.text, term) for term in whole if term]
        return drafts + [Draft(column.text, column.term, column.header) for column in columns if column.term.unit]

    def _read(self, sentence: sentences.Sentence) -> list[Term]:
        sheet = Sheet(sentence.text, self.headers)
        leave, line = self._leave(sentence), self.lines[sentence.line]
        formula = (
            schemes.leave_lost(sheet, line, leave) or schemes.leave_earned(sheet, leave) or schemes.paycheck(sheet)
        )
        if not formula and sheet.tokens():
            is_match = sheet.has(r"\bmatch|P.(?: that)? you (?:put|contribute|save|pay)")
            formula = schemes.match(sheet) if is_match else grammar.Reader(sheet, self._sold(sentence)).read()
        return [formula] if formula else list(schemes.working_day(sheet))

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
    formula: Term, own: sentences.Sentence, beside: Sequence[sentences.Sentence], subject: set[str]
) -> Term | None:
    """With the caps, thresholds and costs that other sentences add. Any other change leaves no formula."""
    counted, costs = formula.variables.get(formula.count or ""), None
    is_sale = counted is not None and counted.source == "leave"
    limitable = {formula.unit, counted.unit or "days"} if counted else {formula.unit, "weeks", "years"}
    for sentence in beside:
        text = sentence.text
        if (cost := AT_COST.match(text)) and counted and counted.unit in ("miles", "kilometres"):
            costs = Variable(source="figure", label=cost[1].lower(), unit="money", value="0", quote=text)
            continue
        if sentence.line == own.line and CHANGES_IT.search(text) and "tax" not in text:
            return None
        found, other_words = _limits_in(text)
        is_selling = is_sale and units.SELLING.search(text)
        if is_sale and not is_selling and schemes.CARRYING.search(text):
            continue
        is_about_it = is_selling or other_words <= subject or (is_sale and MUST_REMAIN.search(text))
        for limit in found:
            limited = limits.applied(formula, [limit])
            may_bind = sentence.line == own.line and limit.term.unit in limitable
            if limited and (is_about_it or limit.kind == "threshold"):
                formula = limited
            elif limit.kind != "threshold" and (is_about_it or may_bind):
                return None
    return terms.joined("{} + {}", formula, terms.named("costs", costs)) if costs else formula


@lru_cache(maxsize=256)
def _limits_in(sentence: str) -> tuple[tuple[limits.Limit, ...], frozenset[str]]:
    """Its limits and its other words. Every formula of a passage asks this of the same sentences."""
    sheet = Sheet(sentence)
    for aside in grammar.ASIDES:
        sheet.drop(aside)
    found = limits.take(sheet)
    return tuple(found), frozenset(words.content(re.sub(r"[A-Z].", " ", sheet.text)))
