"""Types that the arguments of several tools share."""

from datetime import time
from typing import Annotated, Literal, get_args

from pydantic import AfterValidator, Field, StringConstraints, WithJsonSchema

from hrassist.employees.query import MAX_ROWS, Text

Weekday = Literal["mon", "tue", "wed", "thu", "fri", "sat", "sun"]
WEEKDAYS: tuple[Weekday, ...] = get_args(Weekday)


def _on_the_minute(value: time) -> time:
    if value.tzinfo or value.second or value.microsecond:
        raise ValueError("Write the time as HH:MM, without seconds or an offset")
    return value


# JSON Schema's own format for a time demands an offset.
Clock = Annotated[time, AfterValidator(_on_the_minute), WithJsonSchema({"type": "string", "description": "HH:MM"})]
# Employee ids, or names to be matched against the directory.
People = Annotated[list[Text], Field(max_length=MAX_ROWS)]
LongText = Annotated[str, StringConstraints(max_length=2000, pattern=r"^[^\x00]*$")]
