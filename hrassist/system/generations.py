"""Per-process caches of things built from the database, dropped as soon as any process changes their source."""

import threading
import uuid
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import Generic, TypeVar

from hrassist.models import Generation

T = TypeVar("T")

EMPLOYEES = "employees"
EXPENSES = "expenses"
POLICIES = "policies"

_seen: ContextVar[dict[str, uuid.UUID] | None] = ContextVar("generations", default=None)


@contextmanager
def read_once() -> Iterator[None]:
    """Within the block, caches are as fresh as at its start, for one query however often they are asked."""
    token = _seen.set(dict(Generation.objects.values_list("subject", "mark")))
    try:
        yield
    finally:
        _seen.reset(token)


def advance(subject: str) -> None:
    """Call inside the transaction that changes the subject."""
    generation, _ = Generation.objects.update_or_create(subject=subject, defaults={"mark": uuid.uuid4()})
    if (seen := _seen.get()) is not None:
        seen[subject] = generation.mark


class Cached(Generic[T]):
    """Calling it returns `build()`, built again only after one of the subjects has advanced."""

    def __init__(self, build: Callable[[], T], *subjects: str) -> None:
        self._build, self._subjects = build, subjects
        self._lock = threading.Lock()
        self._held: tuple[set[uuid.UUID], T] | None = None

    def __call__(self) -> T:
        seen, held = _seen.get(), self._held
        if seen is not None and held and held[0] == {seen[name] for name in self._subjects if name in seen}:
            return held[1]
        del held  # Or the old value would stay in memory while the new one is built.
        # Read before building: a change in between then costs one more build instead of going unseen.
        fresh = dict(Generation.objects.filter(subject__in=self._subjects).values_list("subject", "mark"))
        if seen is not None:
            seen.update(fresh)  # So that this is not built from older caches of the same subjects.
        versions = set(fresh.values())
        with self._lock:
            if self._held is None or self._held[0] != versions:
                self._held = None
                self._held = (versions, self._build())
            return self._held[1]
