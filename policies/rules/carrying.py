"""HR's work on a rule follows its clause into the document's next version, if the words are the very same."""

import re
from collections import defaultdict
from collections.abc import Iterable
from datetime import datetime

from django.db import models

from hrassist.audit.services import record
from hrassist.text import sentences
from policies.models import Chunk, Rule, Version


def carry_over(version: Version, *, actor: models.Model | None) -> None:
    """Call in the transaction that drafts or publishes the version, before its predecessor is replaced."""
    others = Version.objects.searchable().filter(document=version.document_id).exclude(pk=version.pk)
    groups: dict[tuple[int, str, str], list[Rule]] = defaultdict(list)
    for rule in Rule.objects.filter(chunk__version__in=others).select_related("chunk").order_by("pk"):
        groups[rule.chunk_id, rule.clause, rule.kind].append(rule)
    reviewed = [(when, rules) for rules in groups.values() if (when := _last_review(rules))]
    chunks = list(version.chunks.all()) if reviewed else []
    for when, rules in sorted(reviewed, key=lambda pair: pair[0], reverse=True):
        first = rules[0]
        home = _new_home(first, chunks)
        sources = [text for rule in rules for text in _sources(rule)]
        if home is None or not all(any(text in chunk.text for chunk in chunks) for text in sources):
            # The clause, or a figure that it relies on, has changed.
            continue
        drafted = home.rules.filter(clause=first.clause, kind=first.kind)
        if drafted.filter(reviewed_at__gte=when).exists() or _reads_new_text(drafted, first.chunk.version_id):
            continue
        drafted.delete()
        for rule in rules:
            earlier = rule.chunk.version_id
            rule.pk, rule.chunk = None, home
            rule.save(force_insert=True)
            record("rules.carried_over", actor=actor, subject=rule, status=rule.status, old=earlier, new=version.pk)


def _last_review(rules: list[Rule]) -> datetime | None:
    return max((rule.reviewed_at for rule in rules if rule.reviewed_at), default=None)


def _new_home(rule: Rule, chunks: list[Chunk]) -> Chunk | None:
    """The passage that holds the clause. Where the words occur more than once, the headings must agree too."""
    holders = [chunk for chunk in chunks if _holds(chunk, rule.clause)]
    earlier = Chunk.objects.filter(version=rule.chunk.version_id, text__contains=rule.clause)
    if len(holders) > 1 or earlier.count() > 1:
        holders = [chunk for chunk in holders if _section(chunk) == _section(rule.chunk)]
    return holders[0] if len(holders) == 1 else None


def _holds(chunk: Chunk, clause: str) -> bool:
    """As whole sentences: a clause that has gained words is another clause."""
    if clause not in chunk.text:
        return False
    return {each.text for each in sentences.split(clause)} <= {each.text for each in sentences.split(chunk.text)}


def _section(chunk: Chunk) -> list[str]:
    return [re.sub(r"^[\d.)\s]+", "", heading) for heading in chunk.headings]


def _sources(rule: Rule) -> list[str]:
    """The other sentences and table rows that the rule took figures or conditions from."""
    parts = [*rule.variables.values(), *rule.conditions]
    quotes = [part.get("quote") or part.get("clause") for part in parts]
    return [*filter(None, quotes), *(row[2] for part in parts for row in part.get("rows", []))]


def _reads_new_text(drafted: Iterable[Rule], earlier: int) -> bool:
    """Whether a sentence that HR has not seen, such as an added exception, now bears on the clause."""
    passages = Chunk.objects.filter(version=earlier)
    return any(not passages.filter(text__contains=text).exists() for rule in drafted for text in _sources(rule))
