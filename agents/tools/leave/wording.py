"""How days off are written. Every date has its weekday, so that a misreading shows before the yes."""

from collections.abc import Iterable, Sequence
from datetime import date
from decimal import Decimal
from fractions import Fraction

from django.urls import reverse

from agents.models import Outcome
from agents.tools.base import Result
from agents.tools.markup import escape, join
from hrassist.employees.models import Employee
from hrassist.schedule.leave.counting import NOT_WORKED, Count
from hrassist.schedule.leave.models import LeaveRequest
from hrassist.text import numbers
from hrassist.text.periods import DAY
from hrassist.text.when.dates import between, spelled

NO_RECORD = "Your account has no employee record, so there is no leave that I could act on. HR can help."
NONE_AHEAD = "You have no pending or approved leave coming up that was requested here."
SHOWN = 8


def which_one(requests: Sequence[LeaveRequest], opening: str = "") -> Result:
    lines = "\n".join(f"- {described(request)} ({request.status_label.lower()})" for request in requests[:SHOWN])
    question = f"{escape(opening)} Which do you mean?\n\n{lines}".strip()
    return Result.say(Outcome.CLARIFY, question, memory={"leave": {}})


def amount(value: Fraction, unit: str) -> str:
    return numbers.quantity(numbers.rounded(value, 2), unit)


def briefly(days: Sequence[date]) -> str:
    spans = (dict.fromkeys((first, last)) for first, last, _ in runs((day, "") for day in days))
    return ", ".join("–".join(f"{day.day} {day:%b}" for day in ends) for ends in spans)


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
    """The days that count, then those in between that do not, apart from ordinary days off."""
    parts = {day.date: day.part for day in count.days}
    # A weekend between whole days does not break the range.
    for first, last, _ in runs((day, "") for day, reason in count.skipped if reason == NOT_WORKED):
        if parts.get(first - DAY) == parts.get(last + DAY) == "full":
            parts |= dict.fromkeys(between(first, last), "full")
    text = days_with_parts(parts.items())
    text += f", {numbers.quantity(hours, 'hours')} a day." if hours and count.unit != "hours" else "."
    unusual = [(day, reason) for day, reason in count.skipped if reason != NOT_WORKED]
    skipped = [f"{span(first, last)} ({escape(reason)})" for first, last, reason in runs(unusual)]
    return f"{text} Not counted: {'; '.join(skipped)}." if skipped else text


def described(request: LeaveRequest) -> str:
    return f"{request.length} of {escape(request.kind.label)}, {span(request.first_day, request.last_day)}"


def name_of(approver: Employee | None) -> str:
    return escape(approver.name) if approver else "HR"


def page_of(request: LeaveRequest) -> str:
    return reverse("leave-request", args=[request.pk])
