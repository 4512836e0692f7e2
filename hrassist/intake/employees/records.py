"""Read each row into a record of typed values."""

import re
from collections.abc import Callable, Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import date
from decimal import Decimal
from functools import partial
from typing import Any, TypeVar

from hrassist.employees.models import Column, Employee
from hrassist.errors import Refusal
from hrassist.files.tables import currencies, dates, numbers
from hrassist.files.tables.cells import BadValue, has_text, has_value, quoted
from hrassist.files.tables.conventions import Hints
from hrassist.files.tables.headers import words
from hrassist.files.tables.money import MoneyColumn
from hrassist.files.tables.table import Table
from hrassist.intake.employees import vocabulary
from hrassist.intake.employees.columns import DATE_FIELDS, Described, Layout
from hrassist.intake.employees.pay_periods import PayPeriods
from hrassist.intake.employees.references import FORMATTED_NUMBER, People, in_spoken_order

T = TypeVar("T")

MAX_EMPLOYEES = 500_000
MAX_OWN_CHARACTERS = 5000

_TEXT_FIELDS = ("email", "position", "unit", "location", "time_zone", "status", "grade", "activity")
_LENGTHS = {model_field.name: model_field.max_length or 0 for model_field in Employee._meta.concrete_fields}
_NO_MANAGER = re.compile(r"0+|no[ _]?(?:mgr|manager|supervisor)|nobody|vacant", re.IGNORECASE)
_ROUNDED_ID = re.compile(r"\d[.,]\d+E\+\d+", re.IGNORECASE)


@dataclass(slots=True)
class Record:
    """What one row says. A key is absent when the file has no column for it, and empty or None for an empty cell."""

    row: int = field(compare=False)
    employee_id: str
    values: dict[str, Any]
    extra: dict[str, str]
    balances: dict[str, Decimal | None]
    manager: tuple[str, str] | None  # the field that refers to the manager, and its text


class RecordReader:
    def __init__(self, table: Table, layout: Layout, hints: Hints, stored_currencies: Mapping[str, str]) -> None:
        self._table, self._layout, self._hints, self._stored_currencies = table, layout, hints, stored_currencies
        self._at = at = {name: source.column for name, source in layout.fields.items()}
        # A balance report may name people instead. It can then only add balances to stored employees.
        self._who = [at[name] for name in ("name", "first_name", "last_name") if name in at]
        self._who = [at["email"]] if "email" in at else self._who
        self._people = None
        if "employee_id" not in at and self._who and (layout.leave or layout.quotas) and stored_currencies:
            self._people = People.stored()
            table.note("No column is an employee id, so people were found by email or name and only leave was read.")
        elif "employee_id" not in at:
            raise table.refusal(
                table.header_row, None, 'no column is an employee id; name it with --column "HEADER=employee_id"'
            )
        conventions = layout.conventions
        self._simple: dict[str, Callable[[str], Any]] = {
            **{name: partial(_text, name=name) for name in _TEXT_FIELDS if name in at},
            **{name: partial(_date, order=conventions.date_order(at[name])) for name in DATE_FIELDS if name in at},
            **({"hrassist_state": _state} if "hrassist_state" in at else {}),
        }
        self._periods = PayPeriods(table, layout, hints)
        self._rehire_order = "" if layout.rehire_date is None else conventions.date_order(layout.rehire_date)
        is_export = table.headers[: len(vocabulary.EXPORTED)] == vocabulary.EXPORTED
        names = table.samples()[at["name"]] if "name" in at and not is_export else []
        self._surname_is_first = sum(in_spoken_order(name) != name for name in names) > len(names) / 2
        self._pay = (
            MoneyColumn(table, conventions, at["pay"], at.get("pay_currency"), stored_currencies.values())
            if "pay" in at
            else None
        )
        self._marks = {
            column: conventions.decimal_mark(column, small=leave.column.unit != Column.Unit.HOURS)
            for leave in layout.leave
            for column in (leave.source.column, leave.source.less)
            if column is not None
        }

    def __iter__(self) -> Iterator[Record]:
        for count, (row, cells) in enumerate(self._table.rows()):
            if count == MAX_EMPLOYEES:
                raise Refusal(f"{self._table.name} has more than {MAX_EMPLOYEES:,} rows; split it into several files.")
            yield self._by_name(row, cells, self._people) if self._people else self._record(row, cells)

    def _by_name(self, row: int, cells: list[str], people: People) -> Record:
        text = _joined(cells, self._who)
        if len(found := people.find(text) if text else []) != 1:
            cause = f"fits {len(found)} employees" if found else "is not an employee"
            raise self._table.refusal(row, self._who[0], f"{quoted(text)} {cause}; add a column of employee ids")
        return Record(row, found[0], {}, {}, self._balances(row, cells, found[0]), None)

    def _read(self, row: int, cells: list[str], column: int, convert: Callable[[str], T]) -> T:
        try:
            return convert(cells[column])
        except BadValue as error:
            raise self._table.refusal(row, column, f"{quoted(cells[column])} {error}") from None

    def _record(self, row: int, cells: list[str]) -> Record:
        at, read = self._at, partial(self._read, row, cells)
        if not has_text(cells[at["employee_id"]]):
            raise self._table.refusal(row, at["employee_id"], "the employee id is empty")
        employee_id = read(at["employee_id"], _employee_id)
        if FORMATTED_NUMBER.fullmatch(employee_id):
            self._table.note("Some ids look like formatted numbers (12,345 or 12345.0); they were kept as written.")
        values = {name: read(at[name], convert) for name, convert in self._simple.items()}
        if parts := [at[name] for name in ("name", "first_name", "last_name") if name in at]:
            if not (name := _joined(cells, parts)):
                raise self._table.refusal(row, parts[0], "the name is empty")
            name = in_spoken_order(name) if self._surname_is_first else name
            values["name"] = read(parts[0], lambda _: _text(name, "name"))
        if "pay_currency" in at and not ("pay" in at and has_value(cells[at["pay"]])):
            values["pay_currency"] = read(at["pay_currency"], self._currency)
        if "pay" in at:
            values |= read(at["pay"], lambda cell: self._pay_values(row, employee_id, cell, cells))
        values |= self._periods.read(row, cells, values.get("pay"), values.get("pay_currency", ""))
        if self._layout.rehire_date is not None:
            with suppress(BadValue):
                values["rehire_date"] = _date(cells[self._layout.rehire_date], self._rehire_order)
        extra = {own.column.key: read(own.source.column, partial(_own, own)) for own in self._layout.own}
        return Record(row, employee_id, values, extra, self._balances(row, cells, employee_id), self._manager(cells))

    def _balances(self, row: int, cells: list[str], employee_id: str) -> dict[str, Decimal | None]:
        read = partial(self._read, row, cells)
        balances = self._layout.quotas.read(row, cells, employee_id) if self._layout.quotas else {}
        for leave in self._layout.leave:
            amount = read(leave.source.column, partial(self._amount, leave, leave.source.column))
            if leave.source.less is not None:
                taken = read(leave.source.less, partial(self._amount, leave, leave.source.less))
                amount = None if amount is None or taken is None else amount - taken
            balances[leave.column.key] = amount
        return balances

    def _currency(self, cell: str) -> str:
        return currencies.resolve((cell,), self._hints.currency)[0] if has_value(cell) else ""

    def _pay_values(self, row: int, employee_id: str, cell: str, cells: list[str]) -> dict[str, Any]:
        if self._pay is None or not has_value(cell):
            return {"pay": None}
        amount, currency = self._pay.read(
            row, cells, self._hints.currency or self._stored_currencies.get(employee_id, "")
        )
        if amount < 0:
            raise BadValue("is negative")
        if not currency:
            self._table.note("The file names no currency for some pay; add --currency to store one.")
        return {"pay": numbers.fitted(amount, 15, 4), "pay_currency": currency}

    def _amount(self, leave: Described, column: int, cell: str) -> Decimal | None:
        if not has_value(cell):
            return None
        if cell.lower() == "unlimited":
            self._table.note(f"Unlimited {leave.column.label} was stored as no balance.")
            return None
        amount, label = numbers.parse(cell, self._marks[column])
        if label and ({"d": ["days"]}.get(label.lower()) or words(label)) != [leave.column.unit]:
            raise BadValue(f"is not a number of {leave.column.unit}")
        return numbers.fitted(amount, 12, 5)

    def _manager(self, cells: list[str]) -> tuple[str, str] | None:
        at, found = self._at, None
        for name in ("manager_id", "manager_email", "manager", "manager_last_name", "unlinked_manager"):
            if name in at:
                first = [at["manager_first_name"]] if name == "manager_last_name" and "manager_first_name" in at else []
                text = _joined(cells, [*first, at[name]])
                if has_value(text) and not _NO_MANAGER.fullmatch(text):
                    return name, text
                found = (name, "")
        return found


def _joined(cells: list[str], columns: list[int]) -> str:
    """Parts of a name. Null is a surname, so only punctuation counts as a missing part."""
    return " ".join(word for column in columns if cells[column].strip("-–—.") for word in cells[column].split())


def _text(cell: str, name: str) -> str:
    text = " ".join(cell.split()) if has_text(cell) or name == "name" else ""
    if len(text) > _LENGTHS[name]:
        raise BadValue(f"is longer than {_LENGTHS[name]} characters")
    return text


def _employee_id(cell: str) -> str:
    if _ROUNDED_ID.fullmatch(cell):
        raise BadValue("is an id that a spreadsheet has rounded; export the column as text")
    return _text(cell, "employee_id")


def _date(cell: str, order: str) -> date | None:
    return dates.parse(cell, order) if has_value(cell) and not dates.is_zero(cell) else None


def _state(cell: str) -> str:
    if cell and cell not in Employee.State.values:
        raise BadValue("is not active, on_leave or left")
    return cell


def _own(own: Described, cell: str) -> str:
    if own.column.kind == Column.Kind.TEXT:
        if len(cell) > MAX_OWN_CHARACTERS:
            raise BadValue(f"is longer than {MAX_OWN_CHARACTERS} characters")
        return cell if has_text(cell) else ""
    if not has_value(cell):
        return ""
    if own.column.kind == Column.Kind.DATE:
        return dates.parse(cell, own.convention).isoformat()
    return numbers.plain(numbers.parse(cell, own.convention).value)
