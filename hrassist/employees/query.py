"""The typed query: the only way in which either reasoner asks about employee records."""

from typing import Annotated, Literal

from pydantic import BaseModel, ConfigDict, Field, StringConstraints

ME = "me"
MAX_ROWS = 50

Text = Annotated[str, StringConstraints(max_length=200, pattern=r"^[^\x00]*$")]
Relation = Literal["manager", "chain", "direct_reports", "all_reports", "peers"]
Operator = Literal["is", "is_not", "contains", "above", "at_least", "below", "at_most", "empty", "not_empty"]


class Strict(BaseModel):
    model_config = ConfigDict(extra="forbid", coerce_numbers_to_str=True)


class Condition(Strict):
    field: Text
    op: Operator = "is"
    values: list[Text] = Field([], max_length=200, description="Any one may match. Dates are YYYY-MM-DD.")


class Subject(Strict):
    """Who a question is about."""

    people: list[Text] = Field([], max_length=MAX_ROWS, description='"me", names or ids. Empty: the whole company.')
    relations: list[Relation] = Field([], max_length=5, description="Followed in turn from `people`.")
    include_self: bool = Field(False, description="Keep `people` along with their reports.")
    exclude: list[Text] = Field([], max_length=MAX_ROWS)
    where: list[Condition] = Field([], max_length=10)
    heads_only: bool = Field(False, description="Only whoever leads the selected group.")


class RecordQuery(Subject):
    fields: list[Text] = Field([], max_length=20, description="To show, or to total or average.")
    measure: Literal["list", "count", "sum", "average"] = "list"
    group_by: Text | None = None
    order_by: Text | None = None
    descending: bool = False
    limit: int | None = Field(None, ge=1, le=MAX_ROWS)
