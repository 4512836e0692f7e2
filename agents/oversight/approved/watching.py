"""Withholds an answer that cites no passage once the documents' own answer to its question changes."""

import hashlib
import time

from django.db.models import QuerySet

from agents.oversight.approved.models import ApprovedAnswer
from hrassist.accounts.models import Role, User
from hrassist.employees.access import Viewer
from policies import answers
from policies.models import Version
from policies.scope import Scope

# Periodic jobs share one thread, so many answers are checked a few at a time.
SECONDS_PER_TURN = 2


def check_due() -> None:
    """Looks at each answer once after every change to the documents in force."""
    deadline = time.monotonic() + SECONDS_PER_TURN
    for answer in _watched().exclude(versions_checked=_versions_in_force()):
        check(answer)
        if time.monotonic() > deadline:
            return


def check(answer: ApprovedAnswer) -> None:
    """The first check after an approval only notes what the documents say."""
    holders = User.objects.filter(is_active=True, role_grants__role=Role.HR).order_by("pk")
    unchanged = _watched().filter(pk=answer.pk, approved_at=answer.approved_at)
    if not unchanged.exists() or (reader := next((user for user in holders if user.is_hr), None)) is None:
        return
    checked, versions = _versions_in_force(), Version.objects.in_force()
    if not answer.hr_only:
        versions = versions.filter(document__hr_only=False)
    ids = tuple(versions.order_by("pk").values_list("pk", flat=True))
    extracts = answers.answer(Viewer.of(reader), answer.question, Scope(ids)).extracts if ids else []
    said = _digest(sorted({extract.hit.passage for extract in extracts}))
    is_overtaken = answer.documents_said not in ("", said)
    unchanged.update(versions_checked=checked, documents_said=said, is_overtaken=is_overtaken)


def look_afresh() -> None:
    """For when the same documents were cut into other passages: the next check only notes what they say."""
    _watched().filter(versions_checked=_versions_in_force()).update(versions_checked="", documents_said="")


def _watched() -> QuerySet[ApprovedAnswer]:
    return ApprovedAnswer.objects.filter(is_retired=False, is_overtaken=False, sources=None)


def _versions_in_force() -> str:
    return _digest(sorted(Version.objects.in_force().values_list("pk", "document__hr_only")))


def _digest(value: object) -> str:
    return hashlib.sha256(repr(value).encode()).hexdigest()
