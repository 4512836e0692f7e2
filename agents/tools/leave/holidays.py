"""The public holidays of the asker's location, as leave is counted by them."""

from datetime import date

from django.utils import timezone

from agents.models import Outcome
from agents.tools.base import Result, ToolContext
from agents.tools.leave import wording
from agents.tools.markup import escape
from hrassist.employees.access import Viewer
from hrassist.employees.query import Text
from hrassist.errors import Refusal
from hrassist.schedule.worktime.models import Location, location_key
from hrassist.schedule.worktime.schedules import zone_of
from hrassist.text.periods import DAY
from hrassist.text.when import dates

YEAR = 365 * DAY


def location_of(viewer: Viewer, name: str = "") -> Location | None:
    """The named location or else the asker's, if its holidays are known."""
    name = name or (viewer.employee.location if viewer.employee else "")
    found = Location.objects.filter(key=location_key(name)).first()
    return found if found and found.holidays() else None


def coming(location: Location, since: date) -> dict[date, str]:
    holidays = location.holidays()
    return {day: holidays[day] for day in dates.between(since, since + YEAR - DAY) if day in holidays}


def public_holidays(
    context: ToolContext, start: date | None = None, end: date | None = None, location: Text = ""
) -> Result:
    """Public holidays. By default: the asker's location, for the year ahead."""
    viewer = context.viewer
    if (place := location_of(viewer, location)) is None:
        return Result.say(Outcome.NOT_FOUND, "HR has not set the public holidays for that location.")
    today = timezone.localdate(timezone=zone_of(viewer.employee) if viewer.employee else None)
    first, last = start or today, end or start or today + YEAR - DAY
    if last < first or first.year not in dates.YEARS or last.year not in dates.YEARS:
        raise Refusal("That is no period that I have holidays for.")
    holidays, name, period = place.holidays(), escape(place.name), wording.span(first, last)
    found = {day: holidays[day] for day in dates.between(first, last) if day in holidays}
    if found and first == last:
        reply = f"**{period}** is a public holiday in {name}: {escape(found[first])}."
    elif found:
        lines = "\n".join(f"- {dates.spelled(day)}: {escape(called)}" for day, called in found.items())
        reply = (
            f"{f'Public holidays in {name}, {period}' if start else f'The next public holidays in {name}'}:\n\n{lines}"
        )
    else:
        reply = f"{name} has **no public holiday** {'on' if first == last else 'from'} {period}."
        if later := next(iter(coming(place, last).items()), None):
            reply += f" The next is {escape(later[1])}, on {dates.spelled(later[0])}."
    if not place.is_checked:
        reply += "\n\nThis is from the official calendar. HR has not confirmed that the company follows it."
    elif place.lacks_region:
        reply += "\n\nHR has not said which region that is in, so regional holidays are missing."
    return Result.say(Outcome.ANSWERED, reply)
