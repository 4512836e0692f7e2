"""The threads that spread a batch over the cores. Sessions themselves have no threads."""

import os
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import TypeVar

MAX_THREADS = 8

T = TypeVar("T")
R = TypeVar("R")

_cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
_threads = min(_cores, MAX_THREADS)
# A large import queues this much at a time, so a chat's batch never waits behind all of it.
_STEP = 16 * _threads
# Keyed by process id: a forked child inherits the pool but none of its threads.
_pools: dict[int, ThreadPoolExecutor] = {}


def spread(work: Callable[[T], R], items: Sequence[T]) -> list[R]:
    if len(items) < 2 or _threads == 1:
        return [work(item) for item in items]
    pool = _pools.get(os.getpid()) or _pools.setdefault(
        os.getpid(), ThreadPoolExecutor(_threads, thread_name_prefix="encoder")
    )
    results: list[R] = []
    for start in range(0, len(items), _STEP):
        results.extend(pool.map(work, items[start : start + _STEP]))
    return results
