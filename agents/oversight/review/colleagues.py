"""The words by which a transcript could name any employee, present or past."""

import re
import threading
from dataclasses import dataclass
from typing import Any

from django.core.signals import request_finished, request_started
from django.dispatch import receiver

from agents.oversight.cases.naming import EVERYDAY, NO_NAMES, NOT_A_MONTH, NOT_A_VERB
from hrassist.employees.models import Employee
from hrassist.system import generations
from hrassist.text.words import LETTERS, unaccented

# An email address or an id. Markdown and JSON put backslashes before their punctuation.
LABEL = re.compile(r"[^\W_](?:\\*[-._+@]|[^\W_])*(?<=[^\W_])")
# A word such as "Will" or "May", where it reads as a name.
AS_A_NAME = re.compile(rf"{NOT_A_MONTH}(?<!\w)[A-Z][a-z]+(?!\w){NOT_A_VERB}")


def name_parts(*names: str) -> set[str]:
    return {part for name in names for part in LETTERS.findall(unaccented(name)) if len(part) > 1}


@dataclass(frozen=True)
class Names:
    """In lower case, without accents."""

    words: frozenset[str]
    # Names that are everyday words too.
    everyday: frozenset[str]
    labels: frozenset[str]


def _build() -> Names:
    parts: set[str] = set()
    labels: set[str] = set()
    for name, email, employee_id in Employee.objects.values_list("name", "email", "employee_id").iterator():
        parts |= name_parts(name)
        # An id of digits alone is hidden as a figure.
        labels |= {unaccented(email), "" if employee_id.isdigit() else unaccented(employee_id)}
    parts -= NO_NAMES
    return Names(frozenset(parts - EVERYDAY), frozenset(parts & EVERYDAY), frozenset(labels - {""}))


_cached = generations.Cached(_build, generations.EMPLOYEES)
_request = threading.local()


def names() -> Names:
    """Within a request, only the first call costs a query, so a list of questions needs no query for each."""
    found: Names = getattr(_request, "names", None) or _cached()
    if getattr(_request, "is_running", False):
        _request.names = found
    return found


@receiver([request_started, request_finished])
def _forget(signal: Any, **details: Any) -> None:
    _request.names, _request.is_running = None, signal is request_started
