"""Chooses the rule that a question means. The wrong rule is worse than none, so each must pass checks first."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import pairwise

from agents.reasoners.builtin.prefill.sums.asked import Asked
from agents.reasoners.builtin.prefill.sums.binding import bind
from hrassist.text import calendar_names, numbers, words
from policies.models import Rule
from policies.passages import embeddings
from policies.rules import lookups, units
from policies.rules.variables import variables_of
from policies.search import thesaurus

COMPARED = 8
# Cosine similarities: one that confirms a word in common, one that does without, and a gap that settles a tie.
PLAUSIBLE, CLEAR, APART = 0.3, 0.62, 0.12
# Any sum can be asked about in these words, so they point to no rule.
COMMON = frozenset(
    words.content(
        """
        pay paid payment salary wage earn make money cash amount total sum worth value rate cost work worked working
        day hour hr week month year yr time daily hourly weekly monthly annual yearly company employee employer staff
        calculate compute figure estimate receive give put take come go back per every full whole entire actual exact
        current gross base basic dollar euro pound peso rupee percent number big large extra much many need want know
        tell next last new expected potential max maximum most possible own real leave balance use like right gonna
        instead half tax regular normal usual standard
        """
        + " ".join(numbers.WORDS)
    )
)
LOSING = (
    r"\b(?:lo+s(?:e|ing|t)|forfeit\w*|laps\w+|expir\w+|wiped|use it or"
    r"|(?:over|above|beyond|exceeds?) the (?:\S+ ){0,2}(?:cap|limit|maximum))\b"
)
EARNING = r"\b(?:accru\w+|earn\w*\b(?! leave)|buil[dt] up|accumulat\w+|will (?:\w+ ){1,4}(?:be|have))\b"
VALUING = r"\b(?:worth|value|cash|money|fetch|paid (?:at|for)|convert\w*)\b"
DAYS = {
    "weekday": rf"\b{calendar_names.MONDAY_TO_FRIDAY.lower()}s?\b|\bweek ?(?:day|night)s?\b",
    "saturday": r"\bsaturdays?\b|\bon sat\b|\bweekends?\b",
    "sunday": r"\bsundays?\b|\bon sun\b|\bweekends?\b",
    "holiday": r"\b(?:public|bank|legal|regular|special) holiday",
}
# A rule that serves one purpose answers only a question that shows it.
PURPOSES = {
    "leave_lost": LOSING,
    "leave_earned": EARNING,
    "paycheck": r"\bpay ?(?:checks?|cheques?|days?|slips?|packets?|periods?|runs?)\b|\bcut-?off\b"
    r"|\bfortnight|\bbi-?weekly",
    "hourly_rate": r"\bhourly\b|\b(?:per|an|each|one|1) (?:hour|hr)\b",
    "daily_rate": r"\bdaily\b|\b(?:per|a|each|one|1) day\b|\bday rate\b",
    "weekly_pay": r"\bweekly\b|\b(?:per|a|each) week\b",
}


@dataclass(frozen=True)
class Candidate:
    rule: Rule
    # From the words and figures that it shares with the question.
    fit: float
    leave: str = ""
    similarity: float = 0.0

    @property
    def score(self) -> float:
        return self.fit + self.similarity


def rank(rules: Sequence[Rule], asked: Asked, before: Asked | None, last: int | None) -> list[Candidate]:
    """The rules that fit, best first. `before` is the question that this one continues, and `last` its rule."""
    whole = asked
    if before:
        whole = replace(
            asked,
            text=f"{before.text} {asked.text}",
            wants=asked.wants or before.wants,
            balances=asked.balances or ([] if asked.sorts else before.balances),
            sorts=asked.sorts if asked.balances or asked.sorts else before.sorts,
        )
        # A subject of its own comes first: "and my bonus?".
        if _subjects(asked) and (own := rank(rules, asked, None, None)):
            return own
        if any(concept.is_topic for concept in _subjects(asked)) and not asked.balances:
            return []
        if asked.says(units.LEAVING):
            whole = replace(whole, text=f"{units.SELLING.sub('value', before.text)} {asked.text}")
    weighed = [found for rule in rules if (found := _weigh(rule, whole))]
    weighed = [replace(item, fit=item.fit + 0.4 * (item.rule.pk == last)) for item in weighed]
    weighed.sort(key=lambda item: (-item.fit, item.rule.pk))
    compared = _compared(weighed[:COMPARED], whole.text)
    passing = [
        item
        for item in compared
        if item.fit >= 2 or (item.fit >= 1 and item.similarity >= PLAUSIBLE) or item.similarity >= CLEAR
    ]
    passing = _for_the_day(passing, _days(asked.text) or _days(whole.text))
    return sorted(passing, key=lambda item: (-item.fit, not item.rule.is_approved, -item.similarity))


def _days(text: str) -> set[str]:
    return {day for day, pattern in DAYS.items() if re.search(pattern, text, re.IGNORECASE)}


def _for_the_day(candidates: list[Candidate], days: set[str]) -> list[Candidate]:
    """Without the rates for other days, where one is for the day named. A public holiday may fall on any day."""
    days = days & {"holiday"} or days
    if len(days) != 1 or not any(days & _days(item.rule.clause) for item in candidates):
        return candidates
    return [item for item in candidates if not (named := _days(item.rule.clause)) or named & days]


def rivals(ranked: Sequence[Candidate]) -> list[Candidate]:
    """The best, and any others that fit as well but would give another result."""
    best = ranked[0]
    close = [
        item
        for item in ranked
        if (item.fit, item.rule.status) == (best.fit, best.rule.status)
        and (item.rule.chunk_id == best.rule.chunk_id or best.similarity - item.similarity < APART)
    ]
    return list({_arithmetic(item): item for item in reversed(close)}.values())[::-1] if len(close) > 1 else close


def _arithmetic(item: Candidate) -> tuple[object, ...]:
    values = [(v.value, v.currency, tuple(v.rows)) for v in variables_of(item.rule).values()]
    return (item.rule.expression, item.leave, *values)


def _compared(candidates: list[Candidate], question: str) -> list[Candidate]:
    """With each candidate's similarity to the question. Without an encoder, the words in common decide alone."""
    texts = [f"{item.rule.title}. {item.rule.clause[:300]}" for item in candidates]
    similarities = embeddings.similarities(question, texts) or [PLAUSIBLE] * len(texts)
    return [replace(item, similarity=value) for item, value in zip(candidates, similarities, strict=True)]


def _subjects(asked: Asked) -> list[thesaurus.Concept]:
    return [concept for concept in thesaurus.concepts(asked.text) if not set(concept.said) <= COMMON]


def _weigh(rule: Rule, asked: Asked) -> Candidate | None:
    is_money = rule.unit == Rule.Unit.MONEY
    if asked.wants and asked.wants != rule.unit and (is_money or asked.wants == "money"):
        # "How much notice pay" and "my leave in weeks" are both left alone: the result would be of another kind.
        return None
    if asked.wants in ("weeks", "months") and asked.wants != rule.unit:
        return None
    variables = variables_of(rule)
    paragraph = next((line for line in rule.chunk.text.split("\n") if rule.clause in line), "")
    is_table = " | " in rule.clause
    labels = " ".join(item.label for item in variables.values() if item.source == "table")
    # What the clause opens with names its subject as well as a heading does: "Sunday work is paid at".
    opening = re.match(r"(?:[^ ]+ ){1,6}?(?=is |are |= )", rule.clause)
    own = labels if is_table else f"{rule.clause} {labels}"
    # Of a heading such as "Standby and overtime", only the part that the paragraph is about.
    parts = [
        part
        for part in re.split(r",| and | & ", rule.title)
        if set(words.content(part)) & set(words.content(f"{own} {paragraph}"))
    ]
    heading = " ".join(parts) or rule.title
    places = [f"{heading} {labels} {opening[0] if opening else ''}", own, f"{paragraph} {rule.chunk.section}"]
    title, clause, around = map(thesaurus.stemmed, places)
    subjects = _subjects(asked)
    fit = sum(_mentioned(item, title, clause) + 0.2 * item.is_in(around) for item in subjects)
    foreign = [item for item in subjects if not item.is_in(f"{title}{clause}{around}")]

    leave = ""
    if balance := next((item for item in variables.values() if item.source == "leave"), None):
        covered = [field.key for field in lookups.balances_for(balance)]
        named = set(words.keys(" ".join(balance.named_in)))
        leave = next((key for key in asked.balances or covered if key in covered), "")
        if (asked.balances and not leave) or (not asked.balances and not asked.sorts <= named):
            return None
        if not leave and not asked.sorts:
            return None
        # Where no sort is named, holiday is the likeliest.
        fit += 0.3 * (leave in [field.key for field in lookups.balances_in("vacation")])
    purpose = _purpose(rule, asked, paragraph, leave if balance else None, foreign)
    if purpose is None or (not purpose and _is_about_another(rule, asked, f"{title}{clause}{around}", subjects)):
        return None
    if any(item.unit in ("miles", "kilometres") for item in variables.values()):
        purpose += 2 * any(given.unit in ("miles", "kilometres") for given in asked.figures)
    if fit or purpose:
        binding = bind(rule, asked)
        fit += 0.3 * bool(binding.figures) - 0.3 * bool(binding.unplaced) + 0.1 * is_money
    return Candidate(rule, round(fit + purpose, 2), leave)


def _mentioned(concept: thesaurus.Concept, title: str, clause: str) -> float:
    """A phrase also counts when its words stand apart: "we match your pension contributions"."""
    in_clause = concept.is_in(clause)
    if concept.is_in(title):
        return 2 + 0.5 * in_clause
    is_spread = len(concept.said) > 1 and set(concept.said) <= set(f"{title}{clause}".split())
    return 2 if is_spread else float(in_clause)


def _purpose(
    rule: Rule, asked: Asked, paragraph: str, leave: str | None, foreign: Sequence[thesaurus.Concept]
) -> float | None:
    """What the rule's sort adds to its fit; None if the question is not for that sort."""
    names_leave = bool(asked.balances or asked.sorts) or bool(
        re.search(r"\b(?:leaves?|balance|time off|days|hours|hrs)\b", units.LEAVING.sub(" ", asked.text))
    )
    if rule.defines == "hours_per_day":
        return None
    if rule.defines.startswith("leave_in_"):
        is_plain = not asked.says(LOSING) and not asked.says(EARNING) and not asked.says(r"\b(?:per|a|each) year|carry")
        other = "hours" if rule.unit == "days" else "days"
        held = [field.unit for field in lookups.balances_in_keys(asked.balances)]
        has_other = other in ([given.unit for given in asked.figures] or held)
        return 2.0 if asked.wants == rule.unit and has_other and is_plain else None
    if cue := PURPOSES.get(rule.defines):
        if not asked.says(cue) or (leave is not None and not names_leave):
            return None
        if leave is None:
            # "My overtime rate per hour" is not the plain hourly rate.
            is_narrower = any(item.is_topic and not re.search(cue, " ".join(item.said)) for item in foreign)
            is_narrower |= asked.says(r"\b(?:overtime|ot|final|last|first|raise|bonus)\b") or bool(asked.balances)
            return (
                None if (is_narrower and rule.defines != "paycheck") or asked.says(r"\b(?:final|last|first)\b") else 2.5
            )
        return 2.5
    if leave is None:
        return 0.0
    if rule.unit != Rule.Unit.MONEY:
        return 0.0
    text = f"{rule.title} {paragraph}"
    sells, leaves = bool(units.SELLING.search(text)), bool(units.LEAVING.search(text))
    if asked.says(units.LEAVING):
        return (3.0 if leaves else 2.0) if names_leave and (leaves or not sells) else None
    if asked.says(units.SELLING) or asked.says(r"\b(?:enca|encs)\w+"):
        return None if (leaves and not sells) or not (names_leave or not foreign or asked.says(r"\brate\b")) else 3.0
    if names_leave and (
        asked.says(VALUING) or asked.says(units.PAYING_OUT) or any(g.unit == "share" for g in asked.figures)
    ):
        is_buying = asked.says(r"\b(?:buy\w*|purchas\w+|unpaid)\b") or asked.says(LOSING)
        return None if is_buying else 2.0 if leaves else 2.5
    return None


def _is_about_another(rule: Rule, asked: Asked, text: str, subjects: Sequence[thesaurus.Concept]) -> bool:
    """A "retention bonus" is not the bonus, and what is paid "if you stay with friends" is not the hotel."""
    if condition := re.match(r"If ([^,]+),", rule.clause):
        counts = any(given.unit in ("months", "miles", "kilometres") for given in asked.figures)
        if not counts and not any(set(item.said) & set(words.content(condition[1])) for item in subjects):
            return True
    title = set(words.content(rule.title))
    known = {stem for item in subjects if item.is_in(text) for stem in item.said} | COMMON | set(text.split())
    for first, second in pairwise(words.split(asked.text)):
        is_qualifier = first.key.isalpha() and first.key not in words.FUNCTION_WORDS and second.start == first.end + 1
        opens_phrase = re.search(r"\b(?:my|the|a|an|much|their|his|her|they's) $", asked.text[: first.start])
        if is_qualifier and opens_phrase and words.stem(second.key) in title and words.stem(first.key) not in known:
            return True
    return False
