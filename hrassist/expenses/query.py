"""The typed query: the only way in which either reasoner asks about spending."""

from datetime import date
from decimal import Decimal
from typing import Literal, Self

from pydantic import Field, model_validator

from hrassist.employees.query import MAX_ROWS, Strict, Subject, Text

MAX_TERMS = 12

Measure = Literal["sum", "count", "average", "average_total", "largest", "list"]
Grouping = Literal["merchant", "category", "person", "unit", "location", "month", "quarter", "year", "period"]
Comparison = Literal["above", "at_least", "below", "at_most"]


class Span(Strict):
    first: date | None = None
    last: date | None = None

    @model_validator(mode="after")
    def _in_order(self) -> Self:
        if self.first and self.last and self.first > self.last:
            raise ValueError("`first` is after `last`")
        return self


class Bound(Strict):
    op: Comparison
    value: Decimal = Field(ge=-(10**12), le=10**12, decimal_places=3)


class SpendingQuery(Subject):
    merchants: list[Text] = Field([], max_length=MAX_TERMS)
    categories: list[Text] = Field([], max_length=MAX_TERMS, description="In the asker's words.")
    without: list[Text] = Field([], max_length=MAX_TERMS, description="Merchants or categories.")
    periods: list[Span] = Field([], max_length=MAX_TERMS)
    amounts: list[Bound] = Field([], max_length=2, description="Of a single expense.")
    currency: str | None = Field(None, pattern=r"^[A-Z]{3}$")
    measure: Measure = Field("sum", description="average: per expense. average_total: per group. list: newest first.")
    group_by: Grouping | None = Field(None, description="Also to compare.")
    order: Literal["highest", "lowest"] | None = None
    limit: int | None = Field(None, ge=1, le=MAX_ROWS)

    @model_validator(mode="after")
    def _is_coherent(self) -> Self:
        if self.group_by == "period" and not self.periods:
            raise ValueError("grouping by period needs `periods`")
        if self.measure == "average_total" and not self.group_by:
            raise ValueError("average_total needs `group_by`")
        if self.measure == "list" and self.group_by:
            raise ValueError("a list cannot be grouped")
        return self

    @property
    def is_company_wide(self) -> bool:
        return not (self.people or self.where or self.exclude or self.heads_only)
