"""Makes rules of a section: one for each thing it grants, with the demands and exclusions that belong to it."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import lru_cache
from itertools import takewhile
from typing import Any

from hrassist.text import sentences, words
from policies.models import Chunk, Rule, Version
from policies.rules.conditions import Condition
from policies.rules.eligibility import grades, phrases, statements
from policies.rules.eligibility.statements import Groups, Statement

# A quick look spares most passages the grammar.
WORTH_READING = re.compile(
    r"eligib|entitled|qualif|probation|introductory|regular|confirm|permanent|temporary|contract|intern|casual|trainee"
    r"|service|tenure|employment|employed|grade|band|level|-time|full time|part time|hired|joined|only|based|exempt"
    r"|all (?:employees|staff)|(?:employees|staff) (?:in|at|who|with)|managers|above|cannot|after|ongoing|exclud"
)
CLAUSES = re.compile(r"; (?:however,? |but )?|,? (?:but|whereas|while|although) (?!not\b|only\b|on\b|in\b|serving\b)")
# A sentence like this that the grammar cannot read still stands in the way of a yes.
SETS_TERMS = re.compile(
    r"\b(?:eligibility (?:depends|is|requires)|to (?:qualify|be eligible)|ineligible|not eligible)", re.I
)
GENERIC = frozenset(
    words.content(
        "eligible eligibility entitled entitlement qualify benefit policy program programme scheme plan employee staff"
        " company take use claim apply receive participate participation join avail request available paid cover"
        " coverage same overview scope purpose general criteria requirements conditions rules applicability time"
        " either however well yet one order applicant considered begins starts only new all day first probation accrual"
    )
)


@dataclass
class StatedClause:
    statement: Statement
    sentence: str
    line: int


def draft(version: Version) -> list[Rule]:
    """The version's eligibility rules, unsaved."""
    chunks = list(version.chunks.order_by("position"))
    rules = [rule for chunk in chunks for rule in rules_in(chunk, version.shown_title)]
    ladder = grades.ladder_in([chunk.text for chunk in chunks]) if rules else []
    for stored in (stored for rule in rules for stored in rule.conditions):
        if ladder and stored["field"] == "grade":
            stored["ladder"] = ladder
    return rules


def rules_in(chunk: Chunk, document: str) -> list[Rule]:
    if not WORTH_READING.search(chunk.text.lower()):
        return []
    title = next((heading for heading in reversed(chunk.headings) if subject_of(heading)), document)
    said = list(_clauses(chunk.text))
    if not any(item.statement.demands or item.statement.names_everyone for item in said):
        return []
    heads: list[StatedClause] = []
    for item in said:
        if item.statement.role == "grants" and not _adds_to_another(item, heads, said, title):
            heads.append(item)
    attached: dict[int, list[StatedClause]] = {id(head): [] for head in heads}
    for item in said:
        if id(item) in attached or not item.statement.demands:
            continue
        owners = _grants_concerned(item, heads, title)
        for owner in owners:
            attached[id(owner)].append(item)
        if not owners:
            heads.append(item)
            attached[id(item)] = []
    rules = []
    for head in heads:
        conditions = _stored(head, attached[id(head)])
        if conditions or head.statement.names_everyone:
            rule = Rule(chunk=chunk, kind="eligibility", title=title[:300], clause=head.sentence, conditions=conditions)
            rules.append(rule)
    return rules


def conditions_for(chunk: Chunk, sentence: str) -> list[dict[str, Any]]:
    """What the section demands of those to whom a sentence of it, such as a formula, applies."""
    if not WORTH_READING.search(chunk.text.lower()):
        return []
    said, title = list(_clauses(chunk.text)), " ".join(chunk.headings[-1:])
    own = next((item for item in said if item.sentence == sentence), None)
    line = chunk.text.count("\n", 0, max(chunk.text.find(sentence), 0))
    head = own or StatedClause(Statement("grants", sentence), sentence, line)
    paragraph = subject_of(f"{title} {chunk.text.splitlines()[line]}")
    others = [item for item in said if item.sentence != sentence]
    grants = [item for item in others if item.statement.role == "grants" and item.statement.groups]
    # Of several grants, each is a tier with figures of its own; a single one says who gets the section's benefit.
    is_single = (
        len(grants) == 1
        and not head.statement.groups
        and chunk.text.find(grants[0].sentence) < chunk.text.find(sentence)
    )
    related = [item for item in others if item.statement.role != "grants" and _is_about(item, paragraph)]
    related += [item for item in grants if is_single and subject_of(title) & subject_of(item.statement.benefit)]
    return _stored(head, related)


def subject_of(text: str) -> set[str]:
    return {stem for stem in words.content(text) if stem.isalpha()} - GENERIC


@lru_cache(maxsize=256)
def _clauses(text: str) -> tuple[StatedClause, ...]:
    """A passage is read for each of its formulas, and again for its own rules."""
    return tuple(_read(text))


def _read(text: str) -> Iterator[StatedClause]:
    every, lines = sentences.split(text), [line for line in text.split("\n") if line]
    skip = 0
    for place, sentence in enumerate(every):
        if place < skip:
            continue
        items = (
            list(takewhile(lambda item: lines[item.line].startswith("- "), every[place + 1 :]))
            if sentence.text.endswith(":")
            else []
        )
        if items and (listed := _listed(sentence.text, [item.text for item in items])):
            skip = place + 1 + len(items)
            yield StatedClause(listed, text[sentence.start : items[-1].end], sentence.line)
        elif not sentences.is_table_row(sentence.text):
            read = list(filter(None, map(statements.read, CLAUSES.split(sentence.text))))
            if not read and SETS_TERMS.search(sentence.text):
                unread = Condition(field="other", value=sentence.text[:500].rstrip("."))
                read = [Statement("demands", "", [[unread]])]
            yield from (StatedClause(statement, sentence.text, sentence.line) for statement in read)


def _listed(lead_in: str, items: list[str]) -> Statement | None:
    """A list of demands, or of the people who do or do not qualify."""
    is_about_who = re.search(
        r"(?:must(?: be| have)?|if(?: you| they)?|who|to|criteria|requirements|eligible):$", lead_in, re.I
    )
    if not re.search(r"eligib|qualif|appl(?:y|ies) to|(?:available|open) to|exclud", lead_in, re.I) or not (
        is_about_who or re.search(r"following|criteria", lead_in)
    ):
        return None
    if re.search(r"(?:eligible|qualify) (?:for the following|for:|to:)|expenses|costs|courses", lead_in, re.I):
        return None
    listed = [phrases.people(item[: statements.MAX_CHARACTERS]) for item in items]
    benefit = re.sub(r"\b(?:following|meet|categories)\b", "", lead_in)
    if statements.NEGATIVE.search(lead_in):
        return Statement("excludes", benefit, [group for groups in listed for group in groups])
    is_choice = re.search(r"\b(?:one|any) of|\bto:$|following (?:\w+ )?(?:are|is)", lead_in)
    if is_choice or any(item.endswith(" or") for item in items):
        return Statement("demands", benefit, [group for groups in listed for group in groups])
    own = statements.read(lead_in.rstrip(":"))
    extras = [choice for groups in listed if groups for choice in statements.any_of(groups)]
    return Statement("demands", own.benefit if own else benefit, own.groups if own else [], extras)


def _adds_to_another(item: StatedClause, earlier: list[StatedClause], said: list[StatedClause], title: str) -> bool:
    """Whether it grants nothing of its own, as in "interns are also eligible" or a figure for the benefit above."""
    own, statement = subject_of(item.statement.benefit.split(",")[0]), item.statement
    others = [other for other in said if other is not item and other.statement.role == "grants"]
    if not own and not re.search(r"\d", statement.benefit) and any(subject_of(o.statement.benefit) for o in others):
        return True
    restricted = [subject_of(head.statement.benefit) for head in earlier if head.statement.demands]
    if not statement.demands:
        return any(len(subject & own) > len(subject) / 2 for subject in restricted) and not statement.names_everyone
    is_status = [[(c.field, c.op) for c in choice] for choice in statement.demands] == [[("status", "is")]]
    return is_status and any(own <= subject | subject_of(title) and own & subject for subject in restricted)


def _is_about(item: StatedClause, subject: set[str]) -> bool:
    own = subject_of(
        item.statement.benefit.split(",")[0] if item.statement.role == "grants" else item.statement.benefit
    )
    return len(own & subject) >= 0.6 * len(own)


def _grants_concerned(item: StatedClause, heads: list[StatedClause], title: str) -> list[StatedClause]:
    """The grants that a demand or an exclusion is about."""
    own, named = subject_of(item.statement.benefit), subject_of(title)
    if not own:
        same_sentence = [head for head in heads if head.sentence == item.sentence]
        same_line = [head for head in heads if head.line == item.line]
        holds_two = " and " in title or "&" in title or not any(named & subject_of(head.sentence) for head in heads)
        return (same_sentence or same_line or heads) if holds_two else heads
    fitting = [head for head in heads if _is_about(item, named | subject_of(head.sentence))]
    if own <= named and " and " not in title:
        return fitting
    shared = [len(own & subject_of(head.sentence)) for head in fitting]
    return [head for head, count in zip(fitting, shared, strict=True) if count == max(shared)]


def _stored(head: StatedClause, others: list[StatedClause]) -> list[dict[str, Any]]:
    demands: list[tuple[list[Condition], str]] = [(choice, "") for choice in head.statement.demands]
    for item in others:
        more: Groups = item.statement.demands
        if item.statement.role == "grants" and len(more) == 1 and _widens(more[0], demands, item):
            more = [[more[0][0].model_copy(update={"op": "also"})]]
        demands += [(choice, item.sentence * (item.sentence != head.sentence)) for choice in more]
    stored, number = [], 0
    for choice, clause in demands:
        number += len(choice) > 1
        update = {"either": number if len(choice) > 1 else 0, "clause": clause}
        stored += [
            item.model_copy(update=update).model_dump(exclude_defaults=True) | {"op": item.op} for item in choice
        ]
    return stored


def _widens(choice: list[Condition], demands: list[tuple[list[Condition], str]], item: StatedClause) -> bool:
    if [(condition.field, condition.op) for condition in choice] != [("status", "is")]:
        return False
    follows_status = any(condition.field == "status" for earlier, _ in demands for condition in earlier)
    return follows_status or bool(re.search(r"\b(?:also|too|as well|still)\b|probation|part.time", item.sentence, re.I))
