"""Describe the file's columns as `Column` rows, in agreement with those already stored."""

import re
from collections.abc import Collection, Mapping
from contextlib import suppress
from dataclasses import dataclass
from functools import lru_cache

from hrassist.employees.models import Column, Employee
from hrassist.errors import Refusal
from hrassist.files.tables import dates, numbers
from hrassist.files.tables.cells import BadValue, has_text, has_value, quoted
from hrassist.files.tables.conventions import Conventions, Hints
from hrassist.files.tables.headers import slug, words
from hrassist.files.tables.table import Table
from hrassist.intake.employees import leave_headers, quota_headers, vocabulary
from hrassist.intake.employees.mapping import LEAVE, OWN, Source
from hrassist.intake.employees.quotas import Quotas

DATE_FIELDS = ("hire_date", "confirmation_date", "leaving_date")

_RESERVED = {field.name for field in Employee._meta.get_fields()} | {*vocabulary.NAMES, "pk"}
_CODE_WORDS = {"id", "code", "phone", "mobile", "telephone", "tel", "fax", "zip", "postcode", "extension", "ext", "ref"}
_QUANTITY = re.compile(r"-?(?!0[0-9])[0-9][0-9.,]{0,17}")


@dataclass
class Described:
    """A leave or company column, with the date order or decimal mark of its cells."""

    source: Source
    column: Column
    convention: str = ""


@dataclass
class Layout:
    fields: dict[str, Source]
    standard: list[Column]
    leave: list[Described]
    own: list[Described]
    conventions: Conventions
    quotas: Quotas | None = None
    rehire_date: int | None = None  # the company column that says when someone came back

    @property
    def leave_columns(self) -> list[tuple[int, Column]]:
        """Each kind of leave with the file's column for it. A report's kinds are known once its rows are read."""
        by_row = [(self.quotas.column, column) for column in self.quotas.columns.values()] if self.quotas else []
        return [(described.source.column, described.column) for described in self.leave] + by_row

    @property
    def columns(self) -> list[Column]:
        return self.standard + [column for _, column in self.leave_columns] + [own.column for own in self.own]


def describe(
    table: Table, mapping: list[Source], hints: Hints, filled_keys: Collection[str], same_balances: Mapping[str, str]
) -> Layout:
    """Nothing is saved. `filled_keys` are the company columns that hold a value for someone."""
    stored = {column.key: column for column in Column.objects.all()}
    for new, old in same_balances.items():
        _stored_balance(stored, old).other_keys += [slug(new), _balance_key(new)]
    fields = {source.target: source for source in mapping if source.target in vocabulary.NAMES}
    leave = [source for source in mapping if source.target == LEAVE]
    kinds = _kinds(table, [source for source in mapping if source.target == OWN])
    date_columns = [source.column for field, source in fields.items() if field in DATE_FIELDS]
    rehire_date = next((n for n in kinds if _holds_rehire_dates(table, n)), None)
    date_columns += [] if rehire_date is None else [rehire_date]
    number_columns = [source.column for source in mapping if source.target in ("pay", LEAVE)]
    conventions = Conventions(
        table,
        hints,
        date_columns + [column for column, kind in kinds.items() if kind == Column.Kind.DATE],
        number_columns
        + [source.less for source in leave if source.less is not None]
        + [column for column, kind in kinds.items() if kind == Column.Kind.NUMBER],
    )
    layout = Layout(fields, _standard(fields, stored), [], [], conventions, rehire_date=rehire_date)
    used: set[str] = set()
    samples = table.samples() if leave else []
    for source in leave:
        column = _column(source, stored, used)
        column.kind = Column.Kind.LEAVE
        column.unit = source.unit or _unit_in_cells(samples[source.column]) or column.unit or Column.Unit.DAYS
        layout.leave.append(Described(source, column))
    for source in mapping:
        if source.target == OWN:
            column = _column(source, stored, used)
            layout.own.append(_own(table, source, column, kinds[source.column], column.key in filled_keys, conventions))
    if at := {source.target: source.column for source in mapping if source.target in quota_headers.NAMES}:
        layout.quotas = Quotas(table, at, hints, lambda label: _column(Source(0, label, LEAVE, label), stored, used))
    return layout


def _holds_rehire_dates(table: Table, column: int) -> bool:
    return vocabulary.is_rehire_date(table.headers[column]) and any(
        dates.is_date(value) or (value.isdigit() and len(value) in (5, 8)) for value in table.samples()[column]
    )


def _standard(fields: dict[str, Source], stored: dict[str, Column]) -> list[Column]:
    columns: dict[str, Column] = {}
    for field in ["manager", *fields]:
        key = "manager" if field in ("manager_id", "manager_email") else field
        if field not in fields or key in columns or field.endswith("_name") or field == "unlinked_manager":
            continue
        # The export's headers are not the company's words, so they never replace a label.
        label = stored[key].label if key in stored and fields[field].header == field else fields[field].label
        columns[key] = Column(key=key, label=label, kind=Column.Kind.STANDARD)
    return list(columns.values())


def _column(source: Source, stored: dict[str, Column], used: set[str]) -> Column:
    """A copy of the stored column with this label, or a new one."""
    base = key = slug(source.label)
    if source.target == LEAVE:
        base = key = next((column.key for column in stored.values() if key in column.other_keys), key)
    number = 1
    while (
        key in used
        or key in _RESERVED
        or (key in stored and (stored[key].kind == Column.Kind.LEAVE) != (source.target == LEAVE))
    ):
        number += 1
        key = f"{base}_{number}"
    used.add(key)
    known = stored.get(key) or Column(label=source.label)
    return Column(key=key, label=known.label, kind=known.kind, unit=known.unit, other_keys=sorted({*known.other_keys}))


def _balance_key(name: str) -> str:
    """The column key of a balance, from its label or its header."""
    header = leave_headers.parse(name)
    return slug(header.label if header else name)


def _stored_balance(stored: dict[str, Column], name: str) -> Column:
    balances = {key: column for key, column in stored.items() if column.kind == Column.Kind.LEAVE}
    if found := balances.get(slug(name)) or balances.get(_balance_key(name)):
        return found
    known = ", ".join(column.label for column in balances.values()) or "none"
    raise Refusal(f"No stored balance is called {quoted(name)}; the balances are: {known}.")


def _unit_in_cells(values: list[str]) -> str:
    units = (word for value in values for word in words(re.sub(r"\d", " ", value)) if word in leave_headers.UNITS)
    return next(units, "")


def _kinds(table: Table, sources: list[Source]) -> dict[int, str]:
    """Number or date where every value is one, otherwise text. A column without values has no kind."""
    kinds = {source.column: "" for source in sources}
    codes = {source.column for source in sources if _names_a_code(source.header)}
    undecided = set(kinds)
    for _, cells in table.rows():
        if not undecided:
            break
        for column in list(undecided):
            if not has_text(cell := cells[column]) or (not has_value(cell) and kinds[column]):
                continue
            kind = _kind(cell, column in codes)
            if kind == Column.Kind.TEXT or kinds[column] not in ("", kind):
                kind = Column.Kind.TEXT
                undecided.remove(column)
            kinds[column] = kind
    return kinds


def _names_a_code(header: str) -> bool:
    parts = words(header)
    return bool(_CODE_WORDS.intersection(parts)) or parts[-1:] == ["number"]


@lru_cache(maxsize=32768)
def _kind(cell: str, is_code: bool) -> str:
    if is_code:
        return Column.Kind.TEXT
    if _QUANTITY.fullmatch(cell):
        with suppress(BadValue):
            numbers.parse(cell, numbers.mark_clue(cell)[-1:] or ".")
            return Column.Kind.NUMBER
    return Column.Kind.DATE if dates.is_date(cell) else Column.Kind.TEXT


def _own(table: Table, source: Source, column: Column, kind: str, filled: bool, conventions: Conventions) -> Described:
    if not kind:
        column.kind = column.kind or Column.Kind.TEXT
        return Described(source, column, "dmy" if column.kind == Column.Kind.DATE else ".")
    column.kind = Column.Kind.TEXT if filled and column.kind != kind else kind
    try:
        if column.kind == Column.Kind.DATE:
            return Described(source, column, conventions.date_order(source.column))
        if column.kind == Column.Kind.NUMBER:
            return Described(source, column, conventions.decimal_mark(source.column))
    except Refusal:
        table.note(f"The values of {quoted(source.header)} can be read in two ways, so they were kept as text.")
        column.kind = Column.Kind.TEXT
    return Described(source, column)
