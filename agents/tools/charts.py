"""A bar chart as a tool stores it. Pages draw it from the stored step, so a model cannot put a figure into it."""

from pydantic import BaseModel


class Bar(BaseModel):
    label: str
    # Only for the bar's length; `text` is the exact figure.
    value: float
    text: str


class Series(BaseModel):
    """Bars on one scale, such as the amounts in one currency."""

    name: str = ""
    bars: list[Bar]


class Chart(BaseModel):
    title: str
    series: list[Series]
