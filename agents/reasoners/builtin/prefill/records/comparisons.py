"""Turns spans such as "over 5 years" and "in March" into conditions."""

from datetime import date
from fractions import Fraction
from operator import ge, gt, le, lt

from django.utils import timezone

from agents.core.understanding import Span
from agents.reasoners.builtin.prefill import timespans
from agents.reasoners.builtin.prefill.queries import UNPLACED, joined
from agents.reasoners.builtin.prefill.records import shown
from agents.tools.base import Request
from hrassist.employees.fields import Field, Kind, fields
from hrassist.employees.linking.lexicon import lexicon, phrase, vocabulary
from hrassist.employees.query import Condition
from hrassist.text import numbers

TESTS = {"above": gt, "at_least": ge, "below": lt, "at_most": le}
ROLES = (*TESTS, "during")
COMPARABLE = (Kind.NUMBER, Kind.LEAVE, Kind.DATE)
IN_YEARS = {"decade": Fraction(10), "month": Fraction(1, 12), "week": Fraction(1, 52), "day": Fraction(1, 365)}
UNITS = {"hour": "hours", "hr": "hours", "hrs": "hours", "day": "days", "week": "weeks"}


def conditions(request: Request) -> tuple[list[Condition], float]:
    found, fit = [], 1.0
    for span in joined(request, *ROLES):
        keys, odds = max(shown.of_class(request, span.field, COMPARABLE), key=lambda item: item[1], default=([], 0))
        made = _compared(fields()[keys[0]], span) if keys else []
        found += made
        fit *= odds / len(keys) if made else UNPLACED
    return found, fit


def _compared(field: Field, span: Span) -> list[Condition]:
    if field.kind == Kind.DATE:
        return _dated(field, span)
    figures = [figure.value for figure in numbers.find(span.words)] or sorted(numbers.implied(span.words))
    said = phrase(span.words)
    roles = ["at_least", "at_most"] if len(figures) == 2 else [span.role]
    if len(figures) != len(roles) or "during" in roles:
        return []
    if field.key == "grade":
        names = [field.label, field.header, *vocabulary()["field"]["grade"], *lexicon().values["grade"]]
        if not any(word in said and not word.isdigit() for name in names for word in phrase(name)):
            return []  # A bare figure may be an age, or anything else.
        grades = [
            grade
            for grade in lexicon().values["grade"]
            if (rank := numbers.find(grade))
            and all(TESTS[role](rank[0].value, limit) for role, limit in zip(roles, figures, strict=True))
        ]
        return [Condition(field="grade", values=grades[:200])] if grades else []
    if field.kind == Kind.TENURE:
        figures = [figure * next((IN_YEARS[word] for word in said if word in IN_YEARS), 1) for figure in figures]
    elif not field.is_numeric or (field.unit and any(UNITS[word] != field.unit for word in said if word in UNITS)):
        return []
    return [
        Condition(field=field.key, op=role, values=[numbers.plain(figure, 6, grouped=False)])
        for role, figure in zip(roles, figures, strict=True)
    ]


def _dated(field: Field, span: Span) -> list[Condition]:
    today = timezone.localdate()
    # People were hired in the past. Any other date is the nearer one.
    readings = [
        timespans.period(span.words),
        None if field.key == "hire_date" else timespans.period(span.words, "future"),
    ]
    period = min(
        filter(None, readings),
        key=lambda item: abs((item.last if item.first == date.min else item.first) - today),
        default=None,
    )
    if period is None:
        return []
    bare = timespans.period(
        period.label.partition(" ")[2], year=(period.last if period.first == date.min else period.first).year
    )
    is_open = period.first == date.min or period.last == date.max or period.label.lower().startswith("since")
    if span.role == "during" or (is_open and span.role in ("above", "below")):
        bounds = [("at_least", period.first), ("at_most", period.last)]
    else:
        # The role says whether the day itself counts: "on or before 30 September".
        period = bare if is_open and bare else period
        bounds = [(span.role, period.last if span.role in ("above", "at_most") else period.first)]
    return [
        Condition(field=field.key, op=op, values=[day.isoformat()])
        for op, day in bounds
        if day not in (date.min, date.max)
    ]
