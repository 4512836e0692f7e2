"""Per-process caches of things built from the database, dropped as soon as any process changes their source."""

import threading
import uuid
from collections.abc import Callable
from typing import Generic, TypeVar

from hrassist.models import Generation

T = TypeVar("T")

EMPLOYEES = "employees"
EXPENSES = "expenses"
POLICIES = "policies"


def advance(subject: str) -> None:
    """Call inside the transaction that changes the subject."""
    Generation.objects.update_or_create(subject=subject, defaults={"mark": uuid.uuid4()})


class Cached(Generic[T]):
    """Calling it returns `build()`, built again only after one of the subjects has advanced."""

    def __init__(self, build: Callable[[], T], *subjects: str) -> None:
        self._build, self._subjects = build, subjects
        self._lock = threading.Lock()
        self._held: tuple[set[uuid.UUID], T] | None = None

    def __call__(self) -> T:
        # Read before building: a change in between then costs one more build instead of going unseen.
        marks = set(Generation.objects.filter(subject__in=self._subjects).values_list("mark", flat=True))
        with self._lock:
            if self._held is None or self._held[0] != marks:
                self._held = None
                self._held = (marks, self._build())
            return self._held[1]
