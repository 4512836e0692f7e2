"""Drafts a version's rules when it is indexed."""

import re
from collections.abc import Iterator

from hrassist.text import sentences
from hrassist.text.arithmetic import MAX_CHARACTERS
from policies.models import Chunk, Rule, Version
from policies.rules import eligibility, formulas
from policies.rules.variables import stored


def draft_rules(version: Version) -> None:
    Rule.objects.bulk_create([*_formulas(version), *eligibility.draft(version)])


def is_understood(rule: Rule) -> bool:
    """Whether some rule accounts for every amount and percentage in the formula's paragraph, examples aside."""
    read = [text for other in rule.chunk.rules.all() if other.expression for text in (other.clause, *other.sources)]
    paragraph = next((line for line in rule.chunk.text.split("\n") if rule.clause in line), "")
    return rule.unit != Rule.Unit.MONEY or all(
        any(sentence.text in text or text in sentence.text for text in read) or not formulas.has_amount(sentence.text)
        for sentence in sentences.split(paragraph)
    )


def _formulas(version: Version) -> Iterator[Rule]:
    chunks = list(version.chunks.order_by("position"))
    columns = {chunk.pk: formulas.columns_in(chunk.text) for chunk in chunks}
    everywhere = [column for found in columns.values() for column in found]
    names = [column.name for column in everywhere]
    # Two tables with the same header: a formula in another section could mean either.
    distinct = [column for column in everywhere if names.count(column.name) == 1]
    for chunk in chunks:
        headings = [*reversed(chunk.headings), version.document.title]
        for draft in formulas.read_passage(chunk.text, headings, columns[chunk.pk], distinct):
            is_storable = len(draft.term.expression) <= MAX_CHARACTERS and draft.term.unit in Rule.Unit.values
            if is_storable and not _mixes_periods(draft, headings[0]):
                yield _rule(chunk, draft, headings[0])


def _mixes_periods(draft: formulas.Draft, heading: str) -> bool:
    """Whether a share of monthly or weekly pay is also tied to a year, so that either may be how often it is paid."""
    is_share = draft.term.per in ("week", "month") and not draft.term.defines
    return is_share and bool(re.search(r"\b(?:year|annu)", f"{heading} {draft.clause}", re.I))


def _rule(chunk: Chunk, draft: formulas.Draft, heading: str) -> Rule:
    term = draft.term
    # "A tenth of monthly pay" may be paid just once, unless the clause says that it recurs.
    recurs = re.search(rf"\b(?:per|an?|each|every) {term.per}\b|\b(?:contribut|deduct)", draft.clause, re.I)
    is_general = term.is_bare or term.defines not in ("", "leave_earned")
    return Rule(
        chunk=chunk,
        title=(draft.title or heading)[:300],
        clause=draft.clause,
        expression=term.expression,
        variables=stored(term.variables),
        unit=term.unit,
        period=term.per if term.per == "year" or term.defines or recurs else "",
        defines=term.defines,
        # A section's conditions bear on its payment, not on a rate that it happens to define.
        conditions=[] if is_general else eligibility.conditions_for(chunk, draft.clause),
    )
