"""What each row of an expense file adds to someone's spending: its amount, its sign, or nothing."""

import re
from collections.abc import Mapping
from contextlib import suppress
from decimal import Decimal

from hrassist.employees.models import Employee
from hrassist.files.tables import currencies, numbers, questions
from hrassist.files.tables.cells import BadValue, has_value, quoted
from hrassist.files.tables.conventions import Conventions, Hints
from hrassist.files.tables.headers import fold
from hrassist.files.tables.money import MoneyColumn
from hrassist.files.tables.questions import Question, Unanswered
from hrassist.files.tables.table import Table
from hrassist.intake.expenses import mapping

SPENDING, REFUND, SKIP = "spending", "refund", "skip"

_CHOICES = {SPENDING: "Money that was spent", REFUND: "Money that came back", SKIP: "Neither: leave those rows out"}
_DIRECTIONS = {
    SPENDING: re.compile(r"debit|dr|d|sale|purchase|charge|fee|expense|soll|belastung"),
    REFUND: re.compile(r"credit|cr|c|refund|return|reversal|haben|gutschrift"),
}
_STATUSES = {
    SKIP: re.compile(r"rejected|declined|denied|refused|cancell?ed|void(ed)?|deleted|withdrawn|failed|draft|abgelehnt"),
    SPENDING: re.compile(
        r"approved|accepted|paid|unpaid|not paid|reimbursed|posted|cleared|settled|completed?|processed|processing"
        r"|closed|submitted|pending|(pending|awaiting) (approval|payment)|in review|open|yes|true|genehmigt|bezahlt"
    ),
}
# The company paying off the card, which a statement lists among the credits.
_REPAYMENT = re.compile(r"\b(payment|autopay)\b.*\b(thank you|received)\b|^(automatic|online) payment$", re.IGNORECASE)


def _usual(patterns: Mapping[str, re.Pattern[str]], cell: str) -> str:
    return next((meaning for meaning, pattern in patterns.items() if pattern.fullmatch(fold(cell))), "")


class Amounts:
    def __init__(self, table: Table, at: dict[str, int], hints: Hints, chosen_by_hand: bool) -> None:
        self._table, self._at, self._hints = table, at, hints
        chosen = at["amount"] if chosen_by_hand else self._choose_column()
        # A foreign amount is often empty for a purchase at home, and a debit is empty beside a credit.
        self.columns = list(dict.fromkeys([chosen, at["amount"], *([at["credit"]] if "credit" in at else [])]))
        conventions = Conventions(table, hints, [at["date"]], self.columns)
        self.date_order = conventions.date_order(at["date"])
        self._money = {column: self._money_column(conventions, column) for column in self.columns}
        self._statuses = self._meanings("status", _STATUSES)
        self._directions = self._meanings("direction", _DIRECTIONS)
        self.is_reversed = self._spending_is_negative()

    def column_of(self, cells: list[str]) -> int:
        """The column that holds this row's amount."""
        if len(self.columns) == 1:
            return self.columns[0]
        return next((column for column in self.columns if re.search("[1-9]", cells[column])), self._at["amount"])

    def is_left_out(self, cells: list[str]) -> bool:
        return SKIP in self._said(cells)

    def is_repayment(self, merchant: str, amount: Decimal) -> bool:
        return amount < 0 and bool(_REPAYMENT.search(merchant))

    def read(self, row: int, cells: list[str]) -> tuple[Decimal, str]:
        """The amount, positive for spending, and its currency."""
        column = self.column_of(cells)
        amount, currency = self._money[column].read(row, cells, self._hints.currency)
        if not currency:
            raise BadValue("has no currency; add a currency column or --currency")
        if column == self._at.get("credit") or REFUND in self._said(cells):
            amount = -abs(amount)
        elif self.is_reversed:
            amount = -amount
        return numbers.fitted(amount, 15, 3), currency

    def _said(self, cells: list[str]) -> tuple[str | None, str | None]:
        return (
            self._statuses.get(cells[self._at["status"]]) if self._statuses else None,
            self._directions.get(cells[self._at["direction"]]) if self._directions else None,
        )

    def _meanings(self, field: str, patterns: Mapping[str, re.Pattern[str]]) -> dict[str, str]:
        if field not in self._at:
            return {}
        column, answers = self._at[field], self._hints.values
        return questions.meanings(self._table, column, lambda cell: _usual(patterns, cell), _CHOICES, answers)

    def _choose_column(self) -> int:
        table, amount = self._table, self._at["amount"]
        if not (rivals := mapping.rival_amounts(table, self._at)):
            return amount
        columns = {table.headers[column]: column for column in (amount, *rivals)}
        text = "Which column is the amount spent"
        if "currency" in self._at:
            text += f", in the currency that {quoted(table.headers[self._at['currency']])} gives"
        question = Question("Amount column", f"{text}?", {header: header for header in columns})
        if not (header := questions.answer_to(question, self._hints.values)):
            raise Unanswered(f"{table.name} has several amounts: {', '.join(map(quoted, columns))}", [question])
        table.note(f"The amounts were read from {quoted(header)}.")
        return columns[header]

    def _money_column(self, conventions: Conventions, column: int) -> MoneyColumn:
        currency = mapping.currency_beside(self._table, column, self._at)
        # Beside "Foreign amount" and "Amount (USD)", a column of currencies belongs to the first.
        if currencies.in_header(self._table.headers[column]) and len(mapping.amount_columns(self._table)) > 1:
            currency = None
        paid_in = Employee.objects.values_list("pay_currency", flat=True).distinct()
        return MoneyColumn(self._table, conventions, column, currency, paid_in)

    def _spending_is_negative(self) -> bool:
        """A card statement may show charges as negative, while in a list of claims only refunds are."""
        table, header = self._table, self._table.headers[self.columns[0]]
        choices = {SPENDING: "Money that was spent; positive amounts are refunds", REFUND: "Refunds"}
        question = Question(f"{header}: negative", f"What are the negative amounts in {quoted(header)}?", choices)
        if answer := questions.answer_to(question, self._hints.values):
            return answer == SPENDING
        if not any(map(_is_negative, (cell for column in self.columns for cell in table.samples()[column]))):
            return False
        signs = [
            _is_negative(cells[column])
            for _, cells in table.rows()
            if has_value(cells[column := self.column_of(cells)])
            and column != self._at.get("credit")
            and not {REFUND, SKIP}.intersection(self._said(cells))
        ]
        if sum(signs) <= len(signs) / 2:
            return False
        if self._directions or "credit" in self._at:
            return True
        raise Unanswered(f"{table.name}: most amounts are negative, and could be spending or refunds", [question])


def _is_negative(cell: str) -> bool:
    with suppress(BadValue):
        return numbers.parse(cell, numbers.mark_clue(cell)[-1:] or ".").value < 0
    return False
