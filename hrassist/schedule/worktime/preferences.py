"""Remembering and forgetting what an employee says about themselves.

The audit trail gets the kind and never the value, so that what is deleted here is gone.
"""

from collections.abc import Sequence
from uuid import UUID

from django.db import transaction
from django.db.models import QuerySet
from django.utils import timezone

from hrassist.employees.models import Employee
from hrassist.schedule.worktime.models import Preference
from hrassist.system.audit import services as audit

LANGUAGES = [
    "ar",
    "bg",
    "bn",
    "ca",
    "cs",
    "da",
    "de",
    "el",
    "en",
    "es",
    "et",
    "fa",
    "fi",
    "fil",
    "fr",
    "ga",
    "gu",
    "he",
    "hi",
    "hr",
    "hu",
    "id",
    "it",
    "ja",
    "kn",
    "ko",
    "lt",
    "lv",
    "ml",
    "mr",
    "ms",
    "nl",
    "no",
    "pa",
    "pl",
    "pt",
    "ro",
    "ru",
    "sk",
    "sl",
    "sr",
    "sv",
    "sw",
    "ta",
    "te",
    "th",
    "tr",
    "uk",
    "ur",
    "vi",
    "zh",
]


def topic_of(preference: Preference) -> str:
    """ "No meetings before 9" replaces "no meetings before 10", and leaves "none after 4" alone."""
    day = "all" if preference.weekday is None else preference.weekday
    return f"{preference.kind}:{day}:{'from' if preference.starts else ''}-{'to' if preference.ends else ''}"


@transaction.atomic
def remember(employee: Employee, stated: Sequence[Preference], *, run_id: UUID | None = None) -> None:
    for preference in stated:
        values = {name: getattr(preference, name) for name in ("kind", "value", "weekday", "starts", "ends")}
        employee.preferences.update_or_create(
            topic=topic_of(preference), defaults={**values, "stated_at": timezone.now()}
        )
    _record("worktime.preference_stated", employee, stated, run_id)


@transaction.atomic
def forget(employee: Employee, chosen: QuerySet[Preference], *, run_id: UUID | None = None) -> int:
    own = chosen.filter(employee=employee)
    forgotten = list(own)
    own.delete()
    _record("worktime.preference_forgotten", employee, forgotten, run_id)
    return len(forgotten)


def language_of(employee: Employee) -> str:
    """Its English name; empty when none was stated."""
    return str(employee.preferences.filter(kind=Preference.Kind.LANGUAGE).first() or "")


def _record(event: str, employee: Employee, changed: Sequence[Preference], run_id: UUID | None) -> None:
    if kinds := sorted({str(preference.get_kind_display()).lower() for preference in changed}):
        audit.record(event, actor=employee.user, subject=employee, run_id=run_id, kinds=", ".join(kinds))
