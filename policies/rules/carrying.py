"""HR's work on a rule follows its clause into the document's next version, if the words are the very same."""

import re
from collections import defaultdict
from collections.abc import Iterable
from datetime import date, datetime

from django.db import models

from hrassist.system.audit.services import record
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
        home = _new_home(rules[0], chunks)
        if home and not _twins(rules[0], home).filter(reviewed_at__gte=when).exists():
            _carry(rules, home, chunks, actor)


def pass_on(rule: Rule, *, is_correction: bool, actor: models.Model | None) -> None:
    """Repeat what HR has just done to a rule in the drafts and scheduled versions that follow its own."""
    own = rule.chunk.version
    for version in Version.objects.searchable().filter(document=own.document_id).exclude(pk=own.pk):
        chunks = list(version.chunks.all()) if _order(version) > _order(own) else []
        if (home := _new_home(rule, chunks)) is None:
            continue
        if _carry(list(_twins(rule, rule.chunk).order_by("pk")), home, chunks, actor) or not is_correction:
            continue
        # The correction does not fit there, but what it corrected must not come back as approved.
        for twin in _twins(rule, home).filter(status=Rule.Status.APPROVED):
            twin.status = Rule.Status.DRAFT
            twin.save(update_fields=["status"])
            record("rules.unapproved", actor=actor, subject=twin, old=own.pk, new=version.pk)


def _order(version: Version) -> tuple[date, bool, int]:
    return version.later_start or date.min, version.status == Version.Status.DRAFT, version.pk


def _twins(rule: Rule, chunk: Chunk) -> models.QuerySet[Rule]:
    return chunk.rules.filter(clause=rule.clause, kind=rule.kind)


def _carry(rules: list[Rule], home: Chunk, chunks: list[Chunk], actor: models.Model | None) -> bool:
    """Copy one clause's rules over those in `home`, unless a sentence or figure that bears on them has changed."""
    earlier, drafted = rules[0].chunk.version_id, _twins(rules[0], home)
    sources = [text for rule in rules for text in rule.sources]
    if not all(any(text in chunk.text for chunk in chunks) for text in sources) or _reads_new_text(drafted, earlier):
        return False
    drafted.delete()
    for rule in rules:
        rule.pk, rule.chunk = None, home
        rule.save(force_insert=True)
        record("rules.carried_over", actor=actor, subject=rule, status=rule.status, old=earlier, new=home.version_id)
    return True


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


def _reads_new_text(drafted: Iterable[Rule], earlier: int) -> bool:
    """Whether a sentence that HR has not seen, such as an added exception, now bears on the clause."""
    passages = Chunk.objects.filter(version=earlier)
    return any(not passages.filter(text__contains=text).exists() for rule in drafted for text in rule.sources)
