"""A sentence in lower case, in which each phrase that has been understood gives way to a token.

A token is a capital and one private character that numbers its term. N is a number, P a share, C an amount of money,
Q a quantity with its unit, K a count that the record or the employee gives, and V a value worked out from these.
"""

import re
from collections.abc import Callable, Sequence
from dataclasses import replace
from fractions import Fraction
from typing import Any

from hrassist.text import numbers
from policies.rules import units
from policies.rules.formulas import terms
from policies.rules.formulas.terms import Term
from policies.rules.variables import Variable

FIRST_TOKEN = 0xE000
TOKEN = re.compile(r"[A-Z][\ue000-\uf8ff]")
PERIODS = {"annual": "year", "yearly": "year", "monthly": "month", "weekly": "week", "daily": "day", "hourly": "hour"}

OWNER = r"(?:(?:the|your|their|an?|his or her|his/her|its|employee'?s'?|member's) )*"
_SORT = (
    r"(?:bas(?:e|ic)|gross|regular|ordinary|normal|standard|full|current|final|last[- ]drawn|last|usual|contractual)"
)
_PERIOD = "|".join(PERIODS)
PAY = (
    rf"(of )?\b{OWNER}((?:{_SORT} )*(?:({_PERIOD})(?:ised|ized)? )?(?:{_SORT} )*"
    r"(?:salary|pay|wages?|rate|earnings|compensation|basic)\b(?: rate\b| of pay\b)?)(?=( ?[×÷])?)"
)
# Phrases with a fixed meaning, written out so that the rest of the grammar has fewer forms to know.
IDIOMS = (
    (r"^\W*(?:\d{1,2}(?:\.\d+)*[.)]|\(?[a-z][.)])\s+|\bone[- ](?:off|time)\b|\btwo(?=-wheeler)", ""),
    (r"\b(?:grades?|levels?|bands?|sections?|clauses?) \w?\d[\d.]*(?:(?:,| and| or| to) \w?\d+)*", "grade"),
    (r"\btime[- ]and[- ](?:a|one)[- ]half\b", "1.5 × hourly rate"),
    (r"\bdouble[- ]time\b", "2 × hourly rate"),
    (r"\btwice (?=the|your|their)", "2 × "),
    (r"\bper annum\b|\bannually\b|\b(?:per|each|in a) calendar year\b", "a year"),
    (r",? ?(?:\bmultiplied by\b|\btimes\b(?! (?:a|per|each) )|\bx\b|×) ?", " × "),
    (r",? ?\bdivided by\b| / ", " ÷ "),
    (r"\s+", " "),
)


class Sheet:
    def __init__(self, sentence: str, headers: Sequence[tuple[str, Term]] = ()) -> None:
        """`headers` are the document's table columns, which a formula may name."""
        self.sentence = sentence
        self.terms: list[Term] = []
        text = re.sub(r"[\ue000-\uf8ff]", "", sentence).lower().replace("’", "'")
        self.text = units.NOT_A_FIGURE.sub(" ", text)
        for pattern, plain in IDIOMS:
            self.text = re.sub(pattern, plain, self.text)
        for header, column in headers:
            # A lone column of shares may also be named by what picks its row: "the percentage for your band".
            lone = "|percentage|rate" if len(dict(headers)) == 1 else ""
            row = rf"(?: listed)? for {OWNER}(?:grade|band|level)"
            pattern = rf"(?<=× ){OWNER}(?:(?:{re.escape(header)}{lone}){row}|{re.escape(header)})"
            self.text = re.sub(pattern, self.put("P", column), self.text)
        self._figures()
        self._pay()

    def put(self, kind: str, term: Term) -> str:
        self.terms.append(term)
        return kind + chr(FIRST_TOKEN + len(self.terms) - 1)

    def term(self, token: str) -> Term:
        return self.terms[ord(token[1]) - FIRST_TOKEN]

    def tokens(self) -> list[str]:
        return TOKEN.findall(self.text)

    def groups(self, match: re.Match[str]) -> list[Any]:
        return [self.term(group) if group and TOKEN.fullmatch(group) else group for group in match.groups()]

    def has(self, pattern: str) -> bool:
        return bool(re.search(pattern, self.text))

    def find(self, pattern: str) -> list[Any] | None:
        match = re.search(pattern, self.text)
        return self.groups(match) if match else None

    def rewrite(self, pattern: str, kind: str, build: Callable[..., Term | None]) -> bool:
        """Replaces each match by the term built from its groups. A match that builds nothing stays."""

        def substitute(match: re.Match[str]) -> str:
            term = build(*self.groups(match))
            return self.put(kind, term) if term else match[0]

        before, self.text = self.text, re.sub(pattern, substitute, self.text)
        return before != self.text

    def drop(self, pattern: str) -> None:
        self.text = re.sub(pattern, " ", self.text)

    def _figures(self) -> None:
        self.rewrite(r"\b(\d{1,4})/(\d{1,4})(?:th|nd|rd|st)?s?\b", "P", lambda top, bottom: _fraction(top, bottom))
        self.rewrite(
            rf"(?<!and )(?<!and-)(?<!and a )(?<!-a-)(?<!and one[- ])\b{numbers.SHARE}"
            r"(?= of | (?:a )?(?:day|week|month)'?s| your | the )",
            "P",
            lambda top, part: _fraction(str(numbers.value_of(top or "")), str(numbers.FRACTIONS[part].denominator)),
        )
        for found in reversed(numbers.find(self.text)):
            token = self.put("N", Term(terms.literal(found.value), value=found.value))
            self.text = self.text[: found.start] + token + self.text[found.end :]
        self.rewrite(r"(N.) \((N.)\)", "N", lambda word, digits: word if word.value == digits.value else None)
        self.rewrite(rf"(N.) ?{units.PERCENT}", "P", lambda number: _percent(number.value))
        # Cents are those of the employee's own currency, unless the sentence names one.
        cent = "€" if re.search("€|euro", self.text) else "$" if re.search(r"\$|dollar", self.text) else ""
        self.rewrite(r"(N.) ?(?:cents?\b|¢|c\b)", "C", lambda number: _money(number.value / 100, cent))
        self.rewrite(r"(N.) ?(?:pence|p)\b", "C", lambda number: _money(number.value / 100, "£"))
        self.rewrite(rf"({units.SIGN}) ?(N.)", "C", lambda sign, number: _money(number.value, sign))
        self.rewrite(rf"(N.) ?({units.CURRENCY_AFTER})", "C", lambda number, sign: _money(number.value, sign))
        self.rewrite(r"(C.) for (?:every|each) (?:dollar|pound|euro)", "P", lambda given: _percent(100 * given.value))
        self.rewrite(
            rf"([NP].) (?:of )?(?:a )?(day|week|month)(?:s'?|'s)? (?:of )?"
            rf"{OWNER}(?:{_SORT} )*(?:pay|salary)\b(?! period)",
            "V",
            lambda number, period: replace(terms.times(number, terms.pay(period)), per=""),
        )
        self.rewrite(
            rf"(N.)[ -]?(?:(?:working|work|business|calendar|unused|paid|accrued|full|vacation|sick|leave|pto) )*"
            rf"({units.UNIT})\b'?",
            "Q",
            lambda number, unit: replace(number, unit=units.plural(unit)),
        )

    def _pay(self) -> None:
        def substitute(match: re.Match[str]) -> str:
            of, label, period, operator = match.groups()
            is_rate = label.endswith("rate") and not re.search("salary|pay|wage", label)
            follows_operator = self.text[: match.start()].endswith("× ")
            if not (period or (not is_rate and (of or operator or follows_operator))):
                return match[0]
            return (of or "") + self.put("V", terms.pay(PERIODS.get(period or "", ""), label))

        self.text = re.sub(PAY, substitute, self.text)


def _fraction(top: str, bottom: str) -> Term | None:
    return Term(f"{int(top)} / {int(bottom)}", value=Fraction(int(top), int(bottom))) if int(bottom) else None


def _percent(value: Fraction) -> Term:
    return Term(f"{terms.literal(value)}%", value=value / 100)


def _money(value: Fraction, sign: str) -> Term:
    variable = Variable(
        source="constant", label="rate", unit="money", value=terms.literal(value), currency=units.currency(sign)
    )
    return replace(terms.named("rate", variable), value=value)
