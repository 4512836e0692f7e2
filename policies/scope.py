"""Which versions may answer a question. Decided before anything is ranked."""

import re
from dataclasses import dataclass, field
from datetime import date
from urllib.parse import urlencode

from django.utils import timezone

from hrassist.employees.access import Viewer
from hrassist.errors import Refusal
from hrassist.text import periods
from policies.models import Document, DocumentQuerySet, Version

# Days carried "into next year" are carried under today's rule.
_DESTINATION = re.compile(r"\b(?:into|to|by)\s(?:the\s)?$", re.IGNORECASE)
_PRESENT = re.compile(r"\b(?:now|today|currently|at present|at the moment)\b", re.IGNORECASE)


@dataclass(frozen=True)
class Scope:
    version_ids: tuple[int, ...]
    # The first day of each of those versions that has not begun.
    starts: dict[int, date] = field(default_factory=dict)


def current(viewer: Viewer) -> Scope:
    """Today's version of everything the viewer may read."""
    return _in_force(Document.objects.visible_to(viewer), timezone.localdate())


def for_question(viewer: Viewer, question: str) -> Scope:
    """The versions in force at the time the question is about, of the documents that apply to the viewer."""
    return _in_force(Document.objects.applying_to(viewer, question), _day_asked_about(question))


def for_follow_up(viewer: Viewer, question: str, earlier: str) -> Scope:
    """A follow-up keeps the earlier question's period, unless it names one of its own."""
    both = f"{earlier} {question}"
    names_period = _PRESENT.search(question) or any(periods.find(question, timezone.localdate(), prefer="future"))
    return _in_force(Document.objects.applying_to(viewer, both), _day_asked_about(question if names_period else both))


def for_draft(viewer: Viewer, version: Version) -> Scope:
    """Today's scope as it would be with this version in force."""
    if not (viewer.is_hr and viewer.user.is_active):
        raise Refusal("Only HR can try questions against a draft.")
    others = _in_force(Document.objects.visible_to(viewer).exclude(pk=version.document_id), timezone.localdate())
    start = version.later_start
    return Scope((*others.version_ids, version.pk), {version.pk: start} if start else {})


def citation_url(document_id: int, chunk_id: int, start: int | None = None, end: int | None = None) -> str:
    """Opens the document at the passage, with the characters from `start` to `end` of its text marked."""
    quote = {} if start is None or end is None else {"from": start, "to": end}
    return f"/policies/{document_id}/?{urlencode({'passage': chunk_id, **quote})}#passage"


def _in_force(documents: DocumentQuerySet, day: date) -> Scope:
    versions = Version.objects.in_force(day).filter(document__in=documents)
    rows, today = dict(versions.order_by("pk").values_list("pk", "effective_from")), timezone.localdate()
    return Scope(tuple(rows), {pk: start for pk, start in rows.items() if start and start > today})


def _day_asked_about(question: str) -> date:
    """Never a past day, since a replaced text does not answer."""
    today = timezone.localdate()
    for period in periods.find(question, today, prefer="future"):
        if period.first > today and not _DESTINATION.search(question, max(period.start - 12, 0), period.start):
            # The end of the period, so that a question about a year finds a change that comes in its spring.
            return period.first if period.last == date.max else period.last
    return today
