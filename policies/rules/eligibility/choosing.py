"""Finds which of the rules in some passages speak of the benefit that a question names, and weighs them together."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from hrassist.employees.access import Viewer
from hrassist.employees.models import Employee
from hrassist.text import numbers, sentences, words
from policies import search
from policies.models import Rule
from policies.rules.eligibility import statements, statuses
from policies.rules.eligibility.judging import Judgement, conditions_of, judge
from policies.rules.eligibility.sections import CLAUSES, GENERIC, granted_in, subject_of
from policies.search import thesaurus
from policies.search.thesaurus import Concept

ASKING = GENERIC | frozenset(
    words.content(
        "allowed able permitted long enough already current status grade level band tenure service based given record"
        " right still now file ask want need like know tell check personally senior included open someone job role"
        " worked new joined started hired meet due go also really actually old far"
    )
)
# Doing one of these with a benefit is another matter than having it.
ASPECTS = [
    re.compile(rf"\b(?:{pattern})", re.I)
    for pattern in (
        r"sell|sold|encash|cash(?:ed|ing)?\b|buy.?back|convert",
        r"buy(?!.?back)|bought|purchas",
        r"carr(?:y|ied)|roll",
        r"additional|extra\b|enhanced|further|increas",
        r"vest",
        r"borrow|donat",
        r"abroad|overseas|another country",
        r"spouse|dependa?e?nts?\b|wife|husband",
    )
]
OPENING_SENTENCES = 2


@dataclass(frozen=True)
class ChosenRules:
    # Meeting any one of these is enough.
    ways: list[Rule]
    # Exclusions of the same benefit that are rules of their own.
    bars: list[Rule]
    # Every word of the question has a place in the section, and in the rule's own clause or title.
    is_in_section: bool
    is_in_clause: bool


def read(viewer: Viewer, question: str, passages: Sequence[int]) -> ChosenRules | None:
    """`passages` are chunk ids, best first. The choice never depends on anybody's record."""
    stored = Rule.objects.visible_to(viewer).filter(kind=Rule.Kind.ELIGIBILITY, chunk__in=passages)
    rules = list(stored.select_related("chunk__version__document"))
    if not rules:
        return None
    rules.sort(key=lambda rule: (passages.index(rule.chunk_id), rule.chunk.text.find(rule.clause)))
    question = search.expand_query(viewer, question)
    asked = [
        concept
        for concept in thesaurus.concepts(question)
        if concept.is_topic or not (set(concept.said) <= ASKING or statuses.kinds_in(" ".join(concept.said)))
    ]
    scored = [(_score(rule, asked), rule) for rule in rules if _is_about(rule, question, asked)]
    if not scored:
        return None
    # A section about the benefit comes before a mention of it elsewhere; then the search's order decides.
    top, best = max(scored, key=lambda pair: (pair[0], bool(_share(asked, pair[1].title))))
    tied = [rule for score, rule in scored if score == top]
    beside = [rule for rule in tied if rule.chunk_id == best.chunk_id]
    ways = _ways_to_qualify([rule for rule in beside if _role(rule) != "excludes"]) or _ways_to_qualify(beside)[:1]
    bars = [rule for rule in tied if rule not in ways and _role(rule) == "excludes"]
    if not ways:
        return None
    in_section = bool(asked) and _share(asked, f"{best.chunk.section} {best.chunk.text}") == 1
    in_clause = bool(asked) and _share(asked, f"{best.title} {best.clause}") == 1
    return ChosenRules(
        ways, [rule for rule in bars if rule in beside or _share(asked, rule.clause) == 1], in_section, in_clause
    )


def ways_and_bars(rules: Sequence[Rule]) -> tuple[list[Rule], list[Rule]]:
    """Takes apart `[*chosen.ways, *chosen.bars]` again. An exclusion is a way only when it stands first."""
    bars = [rule for rule in rules[1:] if _role(rule) == "excludes"]
    return [rule for rule in rules if rule not in bars], bars


def decide(ways: Sequence[Rule], bars: Sequence[Rule], employee: Employee) -> tuple[Rule, Judgement]:
    """The deciding rule: the highest tier that the employee reaches, unless an exclusion elsewhere applies."""
    judged = [(rule, judge(rule, employee)) for rule in ways]
    rule, judgement = next(
        pair
        for verdict in (True, None, False)
        for pair in judged[:: -1 if verdict else 1]
        if pair[1].verdict is verdict
    )
    # A clause that names the person's status overrides a general exclusion.
    is_named = any(check.condition.field == "status" and check.condition.op != "is_not" for check in judgement.deciding)
    if judgement.verdict is not False and not is_named:
        for bar in bars:
            if (barred := judge(bar, employee)).verdict is False:
                return bar, barred
    return rule, judgement


def _share(asked: list[Concept], text: str) -> float:
    stemmed, weights = thesaurus.stemmed(text), [2 if concept.is_topic else 1 for concept in asked]
    found = sum(weight for concept, weight in zip(asked, weights, strict=True) if _is_in(concept, stemmed))
    return found / (sum(weights) or 1)


def _is_in(concept: Concept, stemmed: str) -> bool:
    """Whether the text has the concept, allowing one word between its parts: "company pool car" is a company car."""
    spread = r" (?:\w+ )?".join(map(re.escape, concept.said))
    return concept.is_in(stemmed) or (len(concept.said) > 1 and bool(re.search(rf"\b{spread}\b", stemmed)))


def _score(rule: Rule, asked: list[Concept]) -> float:
    clause = granted_in(rule.clause)
    # Under a heading for two benefits, only the clause tells which is which.
    title = "" if re.search(r" and |&", rule.title) and subject_of(rule.title) & subject_of(clause) else rule.title
    return 2 * _share(asked, f"{title} {clause}") + _share(asked, f"{rule.chunk.section} {rule.chunk.text}")


def _statement(rule: Rule) -> statements.Statement | None:
    if sentences.is_table_row(rule.clause) or "\n" in rule.clause:
        return None
    return next(filter(None, map(statements.read, CLAUSES.split(rule.clause))), None)


def _role(rule: Rule) -> str:
    return statement.role if (statement := _statement(rule)) else "grants"


def _is_about(rule: Rule, question: str, asked: list[Concept]) -> bool:
    statement, clause = _statement(rule), granted_in(rule.clause)
    benefit = statement.benefit if statement else clause
    for aspect in ASPECTS:
        if aspect.search(question) and not aspect.search(f"{rule.title} {clause}"):
            return False
        is_narrower = aspect.search(" ".join(benefit.split()[:6])) and not aspect.search(question)
        if is_narrower and not (aspect.search(rule.title) and _share(thesaurus.concepts(rule.title), question) == 1):
            return False
    section, own = f"{rule.chunk.section} {rule.chunk.text}", f"{rule.title} {clause}"
    if any(concept.is_topic for concept in asked) and not _share([c for c in asked if c.is_topic], section):
        return False
    at_stake = subject_of(benefit)
    if not at_stake:
        return True
    if statement and statement.role != "grants":
        forms = {stem for concept in asked for form in concept.forms for stem in form}
        named = at_stake & (forms | subject_of(rule.title))
        return len(named) >= 0.6 * len(at_stake) or (bool(asked) and _share(asked, benefit) == 1)
    opening = sentences.split(rule.chunk.text)[:OPENING_SENTENCES]
    opens_section = any(item.text == rule.clause for item in opening) and not sentences.is_table_row(rule.clause)
    # If the section has a word of the question that this clause lacks, another sentence is the one meant.
    return _share(asked, own if opens_section else clause) >= max(_share(asked, section) * 0.6, 0.01) or (
        opens_section and not _share(asked, section)
    )


def _ways_to_qualify(tied: list[Rule]) -> list[Rule]:
    """The rules that each admit a group. A later sentence that names no group adds no way to qualify."""
    own = [rule for rule in tied if any(not item.clause for item in conditions_of(rule)) or _names_everyone(rule)]
    has_tiers = all(numbers.find(rule.clause) for rule in tied)
    ways = own if own and (tied[0] in own or not has_tiers) else [*tied[:1], *own]
    return ways if any(rule.conditions or _names_everyone(rule) for rule in ways) else []


def _names_everyone(rule: Rule) -> bool:
    return bool(statements.EVERYONE.search(rule.clause))
