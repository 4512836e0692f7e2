"""Work out what stretch of time each row's pay is for."""

from decimal import Decimal

from hrassist.employees import pay
from hrassist.employees.models import Employee
from hrassist.files.tables import questions
from hrassist.files.tables.conventions import Hints
from hrassist.files.tables.headers import words
from hrassist.files.tables.table import Table
from hrassist.intake.employees import vocabulary
from hrassist.intake.employees.columns import Layout

_CHOICES = {
    **{period.value: f"The pay is the amount {period.label}" for period in Employee.PayPeriod},
    vocabulary.NO_PERIOD: "It does not say what period the pay is for",
}


class PayPeriods:
    def __init__(self, table: Table, layout: Layout, hints: Hints) -> None:
        self._table = table
        self._in_header = layout.fields["pay"].unit if "pay" in layout.fields else ""
        self._source = source = layout.fields.get("pay_period")
        self._meanings = (
            questions.meanings(table, source.column, vocabulary.basis_of, _CHOICES, hints.values) if source else {}
        )
        self._is_frequency = source is not None and "frequency" in words(source.header)
        # Such as "Pay type" beside "Pay frequency" or "Annual salary".
        self._further = [
            own.source.column for own in layout.own if (vocabulary.match(own.source.header) or [""])[0] == "pay_period"
        ]

    def read(self, row: int, cells: list[str], amount: Decimal | None, currency: str) -> dict[str, str]:
        """The record's `pay_period`, or nothing if the file has no word on it."""
        stated = self._meanings.get(cells[self._source.column], "") if self._source else ""
        period = "" if stated == vocabulary.NO_PERIOD else stated
        if not amount:
            period = period or (self._in_header if amount is not None else "")
            return {"pay_period": period} if self._source or period else {}
        period = self._in_header or period
        is_hourly = pay.could_be_hourly(amount, currency)
        if is_hourly and any(vocabulary.basis_of(cells[column]) == "hour" for column in self._further):
            return {"pay_period": "hour"}
        # Hourly staff get listed under "Annual salary", and a frequency may only say how often pay is paid out.
        if (is_hourly and self._in_header == "year") or (
            self._is_frequency and pay.is_absurd(amount, currency, period)
        ):
            self._table.tally("Pay that cannot be for the period given, and was stored without one", f"row {row}")
            return {"pay_period": ""}
        return {"pay_period": period} if self._source or period else {}
