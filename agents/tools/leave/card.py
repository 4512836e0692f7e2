"""The leave card: its fields, and its view of the weeks around the leave."""

from collections.abc import Mapping, Sequence
from datetime import date, timedelta
from typing import Any

from django.utils.text import capfirst
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy

from agents.core.cards import Card, CardField, CardKind, FieldOption, Values
from agents.tools.cards import options
from agents.tools.leave import wording
from hrassist.employees.access import Viewer
from hrassist.employees.models import Employee
from hrassist.schedule.leave import kinds, services
from hrassist.schedule.leave.counting import Count, Refused
from hrassist.schedule.leave.models import LeaveDay
from hrassist.schedule.worktime.schedules import Schedule, schedules_for
from hrassist.text.when import dates

FEWEST_WEEKS, MOST_WEEKS = 2, 6
# Days that can be left out with a tick. In a longer period, only those that are left out already are listed.
MOST_TICKS = 31


def kind_options(viewer: Viewer) -> list[tuple[str, str]]:
    return [(kind.key, capfirst(kind.label)) for kind in kinds.offered_to(viewer.employee)] if viewer.employee else []


def card_for(viewer: Viewer, values: Values, error: Refused | None = None) -> Card:
    """The values of a change hold `request`. Until that is chosen, it is the only field."""
    assert viewer.employee
    fields = []
    if "request" in values:
        ahead = [(item.pk, f"{item}, {item.kind.label}") for item in services.changeable(viewer.employee)]
        fields = [CardField(name="request", label=_("Leave to change"), type="choice", options=options(ahead))]
    if values.get("request", True):
        parts = options([("whole", _("Whole day")), ("morning", _("Morning only")), ("afternoon", _("Afternoon only"))])
        fields += [
            CardField(name="kind", label=_("Kind"), type="choice", options=options(kind_options(viewer))),
            CardField(name="start", label=_("First day"), type="date"),
            CardField(name="start_part", label=_("Part of first day"), type="choice", options=parts),
            CardField(name="end", label=_("Last day"), type="date"),
            CardField(name="end_part", label=_("Part of last day"), type="choice", options=parts),
        ]
    for field in fields:
        field.required = True
    if len(fields) > 1:
        fields.append(CardField(name="hours", label=_("Or only these hours a day"), type="number"))
        if inner := _inner_days(viewer.employee, values):
            fields.append(CardField(name="skip", label=_("Days I will work"), type="choices", options=inner))
    for field in fields:
        field.error = str(error) if error and error.field == field.name else ""
    return Card(fields=fields, values=values | {"doubt": ""})


def _inner_days(employee: Employee, arguments: Values) -> list[FieldOption]:
    days = [date.fromisoformat(day) for day in arguments.get("skip") or ()]
    if arguments.get("start") and arguments.get("end"):
        start, end = (date.fromisoformat(arguments[name]) for name in ("start", "end"))
        if 0 <= (end - start).days <= MOST_TICKS:
            days = list(filter(schedules_for([employee])[employee.pk].works_on, dates.between(start, end)[1:-1]))
    return options((day.isoformat(), f"{day:%a} {day.day} {day:%b}") for day in days)


def _amend(viewer: Viewer, card: Card, changed: Values) -> Values:
    # Another request brings its own days. Those are then in the card's values, and not in its arguments.
    return {"request": changed["request"]} if "request" in changed else card.arguments | card.values | changed


LEAVE_CARD = CardKind("leave", gettext_lazy("Leave request"), "take_leave", "leave/card.html", _amend)


def shown_days(first: date, last: date) -> list[date]:
    """Whole weeks from Monday. Of long leave, the first weeks and the last."""
    monday = dates.monday_of(first)
    weeks = max((last - monday).days // 7 + 1, FEWEST_WEEKS)
    shown = [week for week in range(weeks) if min(week, weeks - 1 - week) < MOST_WEEKS // 2]
    return [monday + timedelta(weeks=week, days=day) for week in shown for day in range(7)]


def month_view(
    days: Sequence[date], count: Count, schedule: Schedule, away: Mapping[Employee, list[LeaveDay]]
) -> dict[str, Any]:
    """It says who is away, and never why."""
    off = {day.date: day.part for day in count.days}
    absent = {row.date for rows in away.values() for row in rows}
    cells = [
        {
            "number": f"{day.day} {day:%b}" if day.day == 1 else str(day.day),
            "off": off.get(day, ""),
            "is_worked": schedule.works_on(day),
            "holiday": schedule.holidays.get(day, ""),
            "has_absence": day in absent,
        }
        for day in days
    ]
    return {
        "caption": f"{days[0]:%B %Y}" + f" – {days[-1]:%B %Y}" * (days[0].month != days[-1].month),
        "weekdays": [f"{day:%a}" for day in days[:7]],
        "weeks": [cells[index : index + 7] for index in range(0, len(cells), 7)],
        "holidays": [f"{day.day} {day:%b}: {schedule.holidays[day]}" for day in days if day in schedule.holidays],
        "away": [f"{person.name}, {wording.briefly([row.date for row in rows])}" for person, rows in away.items()],
    }
