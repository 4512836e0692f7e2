"""Find the stored expenses that a file's new rows correct."""

from collections import Counter, defaultdict
from collections.abc import Hashable, Iterable, Mapping
from dataclasses import dataclass, field
from datetime import date
from typing import Any

from hrassist.expenses.models import Expense
from hrassist.files.tables.cells import quoted
from hrassist.files.tables.notices import counted
from hrassist.files.tables.numbers import plain
from hrassist.files.tables.questions import CHANGED_ROWS, Question, Unanswered, answer_to
from hrassist.files.tables.table import Table
from hrassist.intake.expenses.rows import ExpenseRow

_QUESTION = Question(
    CHANGED_ROWS,
    "Are these rows corrections, or further purchases?",
    {"replace": "Corrections: replace the stored expenses", "add": "Further purchases: keep both"},
)


@dataclass
class Overlap:
    """Whom and which days a file covers, and the stored expenses that it lists again."""

    employees: set[int] = field(default_factory=set)
    first_day: date = date.max
    last_day: date = date.min
    pks: set[int] = field(default_factory=set)
    by_source: Counter[int | None] = field(default_factory=Counter)


def find(
    table: Table, new_rows: Iterable[ExpenseRow], overlap: Overlap, answers: Mapping[str, str], gone: set[int]
) -> dict[int, str]:
    """By the pk of each expense to replace, the fingerprint of its correction. `gone` are removed anyway.

    Two rides on one day look like a correction too. So a row replaces its lookalike unasked only if the file is a
    new export of the same expenses, which would still list the other ride.
    """
    stored = Expense.objects.filter(date__range=(overlap.first_day, overlap.last_day))
    answer = answer_to(_QUESTION, answers)
    if answer == "add" or not stored.exists():
        return {}
    waiting: dict[Hashable, list[str]] = defaultdict(list)
    added = 0
    for row in new_rows:
        added += 1
        for key in _likenesses(row):
            waiting[key].append(row.fingerprint)
    unlisted: Counter[int | None] = Counter()
    lookalikes = []
    for old in stored.values_list("pk", "source_id", *ExpenseRow._fields, named=True).iterator() if added else ():
        if old.employee_id in overlap.employees and old.pk not in overlap.pks and old.pk not in gone:
            unlisted[old.source_id] += 1
            if any(key in waiting for key in _likenesses(old)):
                lookalikes.append(old)
    is_new_export = len(overlap.pks) >= unlisted.total()
    again = {source for source, count in unlisted.items() if is_new_export or overlap.by_source[source] >= count}
    pairs = _paired(sorted(lookalikes), waiting, again)
    doubtful = [old for old in pairs if old.source_id not in again and not answer]
    if len(doubtful) > added / 2:
        examples = counted("Stored expenses that its rows resemble", [_shown(old) for old in doubtful])
        raise Unanswered(f"{table.name} may correct an earlier file. {examples}", [_QUESTION])
    if doubtful:
        kind = "Stored expenses that resemble a new row, and were kept beside it"
        table.note(f"{counted(kind, [_shown(old) for old in doubtful])}. To replace them, import those rows alone.")
    if replaced := [old for old in pairs if old.source_id in again or answer]:
        table.note(f"{counted('Stored expenses that this file corrects', [_shown(old) for old in replaced])}.")
    if dropped := sum(unlisted[source] for source in again) - sum(old.source_id in again for old in pairs):
        table.note(f"Stored expenses that this file no longer lists, and that were kept: {dropped:,}.")
    return {old.pk: pairs[old] for old in replaced}


def _likenesses(row: Any) -> list[Hashable]:
    """What stays the same when the amount or category, the merchant, or the date is corrected."""
    where = row.merchant.casefold() or ("", row.category.casefold())
    return [
        (row.employee_id, row.date, where),
        (row.employee_id, row.date, row.amount, row.currency),
        (row.employee_id, where, row.amount, row.currency),
    ]


def _paired(lookalikes: list[Any], waiting: dict[Hashable, list[str]], again: set[int | None]) -> dict[Any, str]:
    """Each new row takes the place of one stored row at most."""
    pairs: dict[Any, str] = {}
    taken: set[str] = set()
    for likeness in range(3):
        for old in lookalikes:
            # The same coffee on another day is ordinary, unless a new export has dropped the first.
            if old in pairs or (likeness == 2 and old.source_id not in again):
                continue
            candidates = waiting.get(_likenesses(old)[likeness], [])
            while candidates and old not in pairs:
                if (fingerprint := candidates.pop()) not in taken:
                    pairs[old] = fingerprint
                    taken.add(fingerprint)
    return pairs


def _shown(old: Any) -> str:
    return f"{plain(old.amount)} {old.currency}{f' at {quoted(old.merchant)}' * bool(old.merchant)} on {old.date}"
