"""How days off are written. Every date has its weekday, so that a misreading shows before the yes."""

from collections.abc import Iterable, Sequence
from datetime import date
from decimal import Decimal
from typing import Any

from django.urls import reverse

from agents.models import Outcome
from agents.tools.base import Result
from agents.tools.markup import escape, join
from hrassist.employees.models import Employee
from hrassist.schedule.leave.counting import Count
from hrassist.schedule.leave.models import LeaveRequest
from hrassist.text import numbers
from hrassist.text.when.dates import spelled

PARTS = {"am": ", morning", "pm": ", afternoon"}
# Above this many, days in a row share a line.
LISTED_DAYS = 10
EXAMPLE = "You can say “next Friday” or “from Monday to Wednesday”, or give the dates."


def ask(question: str, **memory: Any) -> Result:
    return Result.say(Outcome.CLARIFY, question, memory={"leave": memory})


def span(first: date, last: date) -> str:
    return spelled(first) if first == last else f"{spelled(first)} to {spelled(last)}"


def runs(days: Iterable[tuple[date, str]]) -> list[tuple[date, date, str]]:
    """Days in a row that have the same note, as first, last and note."""
    found: list[tuple[date, date, str]] = []
    for day, note in sorted(days):
        if found and found[-1][2] == note and (day - found[-1][1]).days == 1:
            found[-1] = (found[-1][0], day, note)
        else:
            found.append((day, day, note))
    return found


def days_with_parts(days: Iterable[tuple[date, str]]) -> str:
    notes = {"am": " (morning)", "pm": " (afternoon)", "hours": " (part of the day)"}
    return join([span(first, last) + notes.get(part, "") for first, last, part in runs(days)])


def counted(count: Count, hours: Decimal | None) -> str:
    parts = PARTS | ({"hours": f", {numbers.quantity(hours, 'hours')}"} if hours and count.unit != "hours" else {})
    notes = [(day.date, f"{parts.get(day.part, '')}: {numbers.quantity(day.amount, count.unit)}") for day in count.days]
    rows = runs(notes) if len(notes) > LISTED_DAYS else [(day, day, note) for day, note in notes]
    lines = "\n".join(f"- {span(first, last)}{note}{' each' * (first != last)}" for first, last, note in rows)
    skipped = [f"{span(first, last)} ({escape(reason)})" for first, last, reason in runs(count.skipped)]
    return f"{lines}\n\nNot counted: {'; '.join(skipped)}." if skipped else lines


def described(request: LeaveRequest) -> str:
    return f"{request.length} of {escape(request.leave_type.label)}, {span(request.first_day, request.last_day)}"


def name_of(approver: Employee | None) -> str:
    return escape(approver.name) if approver else "HR"


def page_of(request: LeaveRequest) -> str:
    return reverse("leave-request", args=[request.pk])


def not_understood(unread: Sequence[str]) -> str:
    return f"I could not work out {join([f'“{escape(words[:24])}”' for words in unread[:3]])}."
