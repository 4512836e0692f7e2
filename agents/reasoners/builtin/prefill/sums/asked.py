"""What a question wants worked out: the kind of result, and every figure and share that it gives."""

import re
from dataclasses import dataclass
from fractions import Fraction

from agents.tools.phrases import mentions
from hrassist.employees.fields import Kind, fields
from hrassist.text import numbers, words
from policies.rules import lookups, units

MAX_FIGURES = 12
_SPAN = r"(hours|hrs|days|weeks|months)"
COUNTING = re.compile(rf"\b(?:how many (?:[a-z]+ ){{0,3}}?|(?:in|into|to|as) (?:working )?){_SPAN}\b")
MONEY = re.compile(
    rf"{units.SIGN}|\b(?:dollars?|euros?|pounds?|pesos?|rupees?|money|cash|worth|value"
    rf"|pay(?! period)|paid|payout|salary"
    r"|wages?|costs?|owed?|bonus|reimburs\w+|claim)\b"
)
NET = re.compile(
    r"\b(?:after|net of|post)[- ](?:tax|deductions)|\btake[- ]home\b|\bnet\b|\bin[- ]hand\b|\bhow much tax\b"
)
EACH = re.compile(r"\b(?:per|an?|each|every) (hour|hr|day|week|month|year|yr|mile|km|kilomet(?:re|er))\b")
ADVERBS = {"hourly": "hour", "daily": "day", "weekly": "week", "monthly": "month", "yearly": "year", "annually": "year"}
# They only say in what stretch of time the hours fell.
WITHIN = re.compile(r"\b(?:in|within|for|over) (?:one|1|a single) (?:week|day)\b(?<!for one day)(?<!for 1 day)")
SINGLE = re.compile(
    r"\b(?:(sell\w*|sold|encash\w*|for|of|is|out|in|work\w*|take|took"
    r"|would) )an? (?=(?:extra )?(?:day|hour|week|night)\b)"
)
KEEPING = re.compile(r"\b(?:all but|except(?: for)?|keep(?:ing)?(?: just| only)?|leaving|apart from|down to)\s*$")
SHARE = re.compile(rf"\b{numbers.SHARE}\b(?= (?:of|my|the|her|his|that|it)\b|\W*$)")
VAGUE = re.compile(
    r"\b(?:some|part|most) of\b|\ba (?:few|couple)\b|\bseveral\b|\btwice\b|\bround[- ]trips\b|\bdouble\b(?![- ]time)"
)
THERE_AND_BACK = re.compile(r"\b(?:each way|both ways|one way|there and back)\b")


@dataclass(frozen=True)
class Given:
    """A figure in the question. Its unit is empty if it has none, and "share" for a part of a balance."""

    text: str
    value: Fraction
    unit: str
    currency: str = ""
    before: str = ""
    after: str = ""


@dataclass(frozen=True)
class Asked:
    # In lower case, without the names of people.
    text: str
    # "money", a span such as "days", "time" for any span, or nothing.
    wants: str
    figures: list[Given]
    balances: list[str]
    # Sorts of leave that it names, whether or not they have a balance.
    sorts: set[str]

    def says(self, pattern: str | re.Pattern[str]) -> bool:
        return bool(re.search(pattern, self.text))

    @property
    def each(self) -> str:
        """The period that the result is wanted for, such as a day or a month."""
        if found := EACH.search(self.text):
            return units.plural(found[1]).removesuffix("s")
        return next((period for word, period in ADVERBS.items() if self.says(rf"\b{word}\b")), "")


def read(question: str) -> Asked:
    said = mentions(question)
    known = fields()
    for mention in reversed(said):
        if mention.kind == "person":
            question = f"{question[: mention.start]}they{question[mention.end :]}"
    text = " ".join(question.lower().replace("’", "'").split())
    linked = [item.name for item in said if item.kind == "field" and known[item.name].kind == Kind.LEAVE]
    is_closure = re.search(r"\b(?:public|bank|legal|regular|special) holiday", text)
    balances = [] if is_closure else linked or [field.key for field in lookups.balances_in(text)]
    sorts = lookups.sorts_in(units.LEAVING.sub(" ", text))
    return Asked(text, _wants(text), _figures(text)[:MAX_FIGURES], list(dict.fromkeys(balances)), sorts)


def _wants(text: str) -> str:
    counted = [match for match in COUNTING.finditer(text) if not text[: match.start()].endswith("think ")]
    if counted and not re.search(r"\bhow many (?:dollars|euros|pounds|pesos|rupees)", text):
        return units.plural(max(counted, key=lambda match: match[0].startswith("how"))[1])
    if re.search(r"\bhow many (?!dollars|euros|pounds|pesos|rupees)", text):
        return "time"
    return "money" if MONEY.search(text) or units.SELLING.search(text) else ""


def _figures(text: str) -> list[Given]:
    text = WITHIN.sub(" this week ", units.NOT_A_FIGURE.sub(" ", text))
    text = re.sub(r"\btime and a half\b|\bone[- ]off\b|\b(?:this|that|which|each) one\b", " ", text)
    text = re.sub(r"\bhalf an? (?=day|hour)", "0.5 ", text)
    text = SINGLE.sub(lambda match: match[0] if match[1] == "in" else f"{match[1]} 1 ", text)
    found = []
    for figure in numbers.find(text):
        before, after = text[: figure.start], text[figure.end :]
        sign = re.search(rf"({units.SIGN}) ?$", before) or re.match(rf" ?({units.CURRENCY_AFTER})", after)
        span = re.match(rf"[ -]?(?:(?!{units.UNIT}\b)([a-z]+) ){{0,2}}?({units.UNIT}|h)\b", after)
        unit, written = "", text[figure.start : figure.end]
        if sign:
            unit, written = "money", f"{written} {units.currency(sign[1])}"
        elif re.match(rf" ?{units.PERCENT}", after):
            unit, written = "percent", f"{written}%"
        elif span and not set(words.keys(span[0])) & (words.FUNCTION_WORDS - {"of", "my"} | {"per"}):
            unit, written = units.plural("hour" if span[2] == "h" else span[2]), written + span[0]
        value = -figure.value if re.search(r"(?:^| )[-−]$|minus $", before) else figure.value
        found.append(Given(written, value, unit, units.currency(sign[1]) if sign else "", before[-40:], after[:40]))
    for share in SHARE.finditer(re.sub(r"and (?:a|one) half", "", text)):
        part = numbers.share_of(*share.groups())
        found.append(Given(share[0], part * 100, "share"))
    return found + [Given(match[0], Fraction(0), "unknown") for match in VAGUE.finditer(text)]
