"""What the form of a question says about the form of its answer."""

import re

from hrassist.text import numbers, sentences

_TIME = r"(?:minute|hour|day|week|month|quarter|year)s?\b"
# What is asked, and what must follow a number (or stand without one) to answer it.
WANTED = [
    (re.compile(asks, re.IGNORECASE), re.compile(gives, re.IGNORECASE))
    for asks, gives in (
        (
            r"\bhow often\b|\bhow many times\b",
            rf"#\W+times\b|\b(?:once|twice|(?:every|each|per) (?:\S+ )?{_TIME}"
            r"|(?:dai|week|month|quarter|year|annual)ly)",
        ),
        (
            rf"\bhow (?:long|soon|early|fast|quickly|far (?:ahead|in))\b|\bhow many (?:\w+ )?{_TIME}",
            rf"(?:#|\ban?\b)\W+(?:\S+ ){{0,2}}{_TIME}|\bunlimited\b",
        ),
        (r"\bwhat (?:percent|share|portion)", r"#\s?(?:%|per ?cent)"),
        (r"\bhow (?:many|much|big)\b|\b(?:cap|limit|maximum|minimum)\b", r"#|\bunlimited\b"),
    )
]


def has_wanted_figure(question: str, text: str) -> bool | None:
    """Whether the text has the kind of figure that the question asks for; None if it asks for none."""
    gives = next((gives for asks, gives in WANTED if asks.search(question)), None)
    if gives is None:
        return None
    text = text.replace("#", " ")
    for figure in reversed(numbers.find(text)):
        text = f"{text[: figure.start]}#{text[figure.end :]}"
    return bool(gives.search(text))


def names_row(question: str, line: str) -> bool:
    """Whether the question names a table row by its first cell, as "grade B" does, however short that is."""
    header, _, cell = line.partition(" | ")[0].partition(": ")
    if not cell or not sentences.is_table_row(line):
        return False
    name = rf"{re.escape(header)}\s+{re.escape(cell)}" if len(cell) < 2 or cell.isdigit() else re.escape(cell)
    return bool(re.search(rf"(?<!\w){name}(?!\w)", question, re.IGNORECASE))
