"""Which requests that were made before a message means."""

from datetime import date

from agents.reasoners.builtin.prefill import marked
from agents.reasoners.builtin.prefill.leave import kinds
from agents.reasoners.builtin.prefill.leave.draft import Draft
from agents.reasoners.builtin.prefill.marked import Marked
from agents.tools.base import Request
from hrassist.errors import Refusal
from hrassist.schedule.leave.models import LeaveRequest
from hrassist.schedule.worktime.schedules import Schedule
from hrassist.text import words
from hrassist.text.when import dates


def meant(request: Request, among: list[LeaveRequest], schedule: Schedule) -> tuple[list[LeaveRequest], set[date]]:
    """With them come the days that the message names. Raises Refusal if it cannot read those."""
    said, known = Marked.of(request), request.earlier.get("leave", {}).get("request")
    if not said.has("old"):
        named = kinds.named(request.text, list({item.kind for item in among}))
        found = [item for item in among if item.pk == known] or [item for item in among if item.kind in named] or among
        return [item for item in found if item.status in words.keys(request.text)] or found, set()
    found, all_named = [], set[date]()
    for item in among:
        booked = [day.date for day in item.days.all()]
        try:
            # "The 12th" or "Friday" is a day of the leave that was just spoken of, if it has one.
            days = set(Draft(schedule, booked if item.pk == known else []).read(said.days("old"), is_inside=True).days)
        except Refusal:
            days = set()
        if (days or set(dates.between(*marked.period(request, "old") or (date.min, date.min)))) & set(booked):
            found.append(item)
            all_named |= days
    return found, all_named
