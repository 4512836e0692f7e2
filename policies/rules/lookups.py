"""Ties a rule's words to this company's records: which balance a clause means, and which row of a table."""

import re
from fractions import Fraction

from hrassist.employees.fields import Field, Kind, fields
from hrassist.employees.linking import leave_fields_in
from hrassist.employees.linking.lexicon import groups_in, phrase
from hrassist.text import numbers, words
from policies.rules.variables import Variable

SPANS = ("hours", "days", "weeks", "months")
# "Annual salary" and "public holiday" name no balance.
NO_BALANCE = re.compile(
    r"\b(?:annual|personal|illness|sickness)\b(?! (?:leave|day|time))|\b(?:public|bank) holidays?", re.IGNORECASE
)
SORT = re.compile(r"\b([a-z]+) leaves?\b", re.IGNORECASE)
NO_SORT = words.FUNCTION_WORDS | {
    *("unused", "untaken", "accrued", "accumulated", "remaining", "excess", "paid", "total", "outstanding", "sell"),
    *("buy", "take", "carry", "encash", "cash", "convert", "earn", "accrue", "lose", "use", "entire", "whole", "more"),
    *("days", "day", "hours", "leftover", "current", "spare", "extra", "employees", "full", "over", "forward"),
}


def balances_in(text: str) -> list[Field]:
    return leave_fields_in(NO_BALANCE.sub(" ", text))


def sorts_in(text: str) -> set[str]:
    """The words that say which sort of leave is meant, such as "study", whether or not records hold a balance."""
    found = {word.lower() for word in SORT.findall(text)}
    return {word for word in found if word not in NO_SORT and (not word.endswith("ing") or word == "training")}


def balances_for(variable: Variable) -> list[Field]:
    """The balances that a clause may mean. One that names no sort of leave means holiday."""
    known = [field for field in fields().values() if field.kind == Kind.LEAVE]
    if variable.key:
        return [field for field in known if field.key == variable.key]
    holiday = leave_fields_in("vacation") or (
        known if len(known) == 1 and not groups_in(known[0].header, "leave") else []
    )
    if not variable.named_in:
        return list(dict.fromkeys([*holiday, *known]))
    for text in variable.named_in:
        if named := balances_in(text):
            return named
        if sorts_in(text) or groups_in(NO_BALANCE.sub(" ", text), "leave"):
            return []
    return holiday


def field_headed(header: str) -> Field | None:
    """The field by which a table's rows are told apart."""
    known = fields()
    own = [field for field in known.values() if field.header and phrase(field.header) == phrase(header)]
    # A table by city is far more often about where one travels than where one works.
    if re.search(r"\b(?:city|country|destination)\b", header, re.IGNORECASE):
        return None
    keys = ["tenure"] if re.search(r"\bservice\b", header, re.IGNORECASE) else groups_in(header, "field")
    standard = [known[key] for key in keys if key in ("grade", "tenure", "position", "unit", "location", "status")]
    return next(iter(own + standard), None)


def row_for(variable: Variable, value: object) -> tuple[str, str, str] | None:
    """The one row that a record's value falls in."""
    if isinstance(value, Fraction):
        rows = [row for row in variable.rows if _spans(row[0], value)]
    else:
        wanted = _bare(str(value), variable)
        rows = [row for row in variable.rows if _bare(row[0], variable) == wanted]
        rows = rows or [row for row in variable.rows if _lists(row[0], wanted, variable)]
    return rows[0] if len(rows) == 1 else None


def _bare(text: str, variable: Variable) -> str:
    labels = {"grade", "grades", "level", "levels", "band", "bands", *words.keys(variable.named_in[0])}
    return " ".join(key for key in words.keys(text) if key not in labels)


def _lists(header: str, wanted: str, variable: Variable) -> bool:
    if wanted in (_bare(part, variable) for part in re.split(r",|/|&|\band\b|\bor\b", header)):
        return True
    ends = [_bare(part, variable) for part in re.split(r"[-–]|\bto\b", header)]
    shapes = {re.sub(r"\d+|^[a-z]$", "#", item) for item in (*ends, wanted)}
    return (
        len(ends) == 2
        and len(shapes) == 1
        and (len(ends[0]), ends[0]) <= (len(wanted), wanted) <= (len(ends[1]), ends[1])
    )


def _spans(header: str, years: Fraction) -> bool:
    """Whether a band such as "2 to 5 years" holds. Bands that share an end both hold there, so neither is used."""
    text = header.lower()
    bounds = []
    for figure in numbers.find(text):
        unit = re.search("month|year", text[figure.end :])
        bounds.append(figure.value / 12 if unit and unit[0] == "month" else figure.value)
    if len(bounds) == 2:
        is_open = re.search(r"less than|under|below", text)
        return bounds[0] <= years and (
            years < bounds[1] if is_open else years // 1 <= bounds[1] and years < bounds[1] + 1
        )
    if len(bounds) != 1:
        return False
    if re.search(r"less than|under|below|fewer|<|first", text):
        return years < bounds[0]
    if "up to" in text:
        return years <= bounds[0]
    if re.search(r"more|over|above|after|\+|>|at least", text):
        return years >= bounds[0]
    return years // 1 == bounds[0]


def balance_for(variable: Variable, chosen: str = "") -> Field | None:
    """The balance with the key `chosen`, if the clause covers it; without a choice, the first that it covers."""
    return next((field for field in balances_for(variable) if chosen in ("", field.key)), None)
