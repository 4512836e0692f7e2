"""Prefills `public_holidays` with the days, the holiday or the location that a question names."""

from agents.core.candidates import Candidate
from agents.reasoners.builtin.prefill import marked, queries
from agents.tools import registry
from agents.tools.base import Intent, Request
from agents.tools.leave import holidays
from hrassist.errors import Refusal
from hrassist.text import words

# The fit of a calendar that HR has not confirmed, unless a date is asked about: the handbook may list other days.
UNCONFIRMED = 0.55
_GENERAL = frozenset(words.content("day holiday bank public national observed"))


def candidates(request: Request) -> list[Candidate]:
    where = " ".join(span.words for span in request.understood.marked("is"))
    if (location := holidays.location_of(request.viewer, where)) is None:
        return []
    coming, said = holidays.coming(location, marked.now_for(request).date()), set(words.content(request.text))
    named = [day for day, name in coming.items() if (own := set(words.content(name)) - _GENERAL) and own <= said]
    try:
        days = marked.period(request)
    except Refusal:
        if not named:
            return []
        days = None
    fit = 1 if location.is_checked or (days and not named) else UNCONFIRMED
    days = days or ((named[0], named[-1]) if named else None)
    period = {"start": days[0].isoformat(), "end": days[1].isoformat()} if days else {}
    return [Candidate(label="Public holidays", fit=fit, values=period | ({"location": location.name} if where else {}))]


look_up = queries.one_call(holidays.public_holidays.__name__, "I look at the holidays of the location.")


registry.extend("leave", intents=[Intent("holidays", "a question about public holidays", (), look_up, candidates)])
