"""Tell HR when a file brings back someone who was erased."""

import re
from collections.abc import Iterable

from django.utils.crypto import salted_hmac
from django.utils.timezone import localdate
from django.utils.translation import gettext as _

from hrassist.access.privacy.models import Erasure
from hrassist.employees.models import Employee
from hrassist.system.encryption import known_keys


def remember(employee: Employee) -> Erasure:
    return Erasure.objects.create(id_digest=digest(first_id(employee.employee_id)), email_digest=digest(employee.email))


def first_id(employee_id: str) -> str:
    """The id as exports and backups have it, for a record whose id has since gone to another person."""
    return re.sub(r"-former(-\d+)?$", "", employee_id)


def erased_among(employee_ids: Iterable[str]) -> set[str]:
    """The ids that an erased person once had."""
    erased = set(Erasure.objects.values_list("id_digest", flat=True))
    keys = known_keys()
    return {each for each in (employee_ids if erased else ()) if any(digest(each, key) in erased for key in keys)}


def notices(newcomers: Iterable[tuple[str, str]]) -> list[str]:
    """A notice for HR about each newcomer whose employee id or email belonged to an erased person."""
    erased = {
        each: localdate(erasure.at).isoformat()
        for erasure in Erasure.objects.order_by("at")
        for each in (erasure.id_digest, erasure.email_digest)
        if each
    }

    def day_of(text: str) -> str | None:
        return next(filter(None, (erased.get(digest(text, key)) for key in known_keys())), None)

    sentence = _(
        "%(id)s has the id or email of someone who was erased on %(day)s, and this file brings them back."
        " If it is the same person, remove them from your HR system’s export and erase them again."
    )
    return [
        sentence % {"id": employee_id, "day": day}
        for employee_id, email in (newcomers if erased else ())
        if (day := day_of(employee_id) or day_of(email))
    ]


def digest(text: str, key: str | None = None) -> str:
    """A keyed digest of an id or an email. The key is the secret key, unless an earlier one is given."""
    return salted_hmac("hrassist.privacy.erased", text.casefold(), key, algorithm="sha256").hexdigest() if text else ""
