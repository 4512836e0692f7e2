from typing import Literal

from pydantic import BaseModel


class Variable(BaseModel):
    """Where a name in a formula gets its value. It is tied to a column only when used, as files come in any order."""

    source: Literal["pay", "leave"]
    # The clause's own words for it.
    label: str
    # For pay: the period that the clause names, if it does. For leave: its unit.
    unit: str = ""
    # For leave: the texts that may say which sort is meant, nearest first.
    named_in: list[str] = []
