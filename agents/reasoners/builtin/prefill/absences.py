"""Prefills `who_is_away` with the days and the people that a question names."""

import re
from collections.abc import Sequence
from datetime import datetime, timedelta
from typing import Any

from django.utils import timezone

from agents.core.cards import Values
from agents.tools import registry
from agents.tools.base import Call, Intent, Request, Result, open_card
from agents.tools.leave.away import GROUP_FIELDS, who_is_away
from agents.tools.phrases import mentions
from hrassist.employees.access import Viewer
from hrassist.errors import Refusal
from hrassist.schedule.worktime.schedules import zone_of
from hrassist.text import when, words
from hrassist.text.when import tokens

TOOL = who_is_away.__name__
DAYS_AHEAD = 30
# Factors on the router's odds.
NEVER, LIKELY = 0.001, 20.0


def _words(pattern: str) -> re.Pattern[str]:
    return re.compile(rf"\b(?:{pattern})\b", re.I)


AWAY = _words(
    r"off|away|out|ooo|absent|absences?|on (?:\w+ )?(?:leave|holiday|vacation|pto)|(?:leave|holiday) calendar"
)
WHO = _words(r"whos?|(?:any|every)(?:one|body)|which|team|reports|people|colleagues|my (?:manager|boss)")
OWN_ABSENCE = _words(r"(?:i|we)(?:['’]?m| am| was| were|(?:['’]ll| will) be) (?:off|away|out|on \w+)")
# Other senses of "off" and "out", and questions about rules or balances.
ELSEWHERE = _words(
    r"(?:sign\w*|laid|lay|kick)[- ]off|(?:find|found|figure|work|cash|pay|paid|runs?) out|covers?"
    r"|how(?! many (?:people|of))|why|what (?:is|are|happens|if|can|now)|what['’]?s the|where|policy|rules?|allowed"
    r"|entitled|eligible|(?:if|when) (?:i|my|we)|do (?:i|we)|(?:should|must|will|would) i|probation|notice|deadline"
    r"|does|is there(?! any)|are there|is it|balances?|enough|left|remaining|encash\w*|sell|carry|carried|accru\w+"
    r"|paid|expire\w*"
)
ASKS = re.compile(r"\W*(?:what|who|which|when|is|are|was|were|did|do|does|am|has|have)\b", re.I)
EVERYONE = _words(r"company|everyone|everybody|organi[sz]ation|all staff")
TEAM = _words(r"team\w*|reports|my people|colleagues")
AHEAD = _words(r"when|soon|upcoming|coming up|booked|planned")
SOMEONE = re.compile(r"\b(?:[Ii]s|[Ww]ill|in|from) ([A-Z][\w'’-]+)")
# All that a follow-up may say beside its days.
ASIDES = frozenset(words.content("actually instead mean meant oh ok okay please sorry thanks well"))


def evidence(text: str) -> float:
    text = OWN_ABSENCE.sub(" ", text)
    if not AWAY.search(text) or ELSEWHERE.search(text):
        return NEVER
    if not WHO.search(text) and not any(mention.kind == "person" for mention in mentions(text)):
        return NEVER
    if _is_dated(text):
        return LIKELY if ASKS.match(text) else 1
    # Without a date, "on leave" is the status in the records.
    return NEVER if re.search(r"\bon (?:\w+ )?leave\b", text, re.I) else 1


def continues(text: str, memory: dict[str, Any]) -> bool:
    is_only_days = not AWAY.search(text) and ASIDES.issuperset(words.content(_without_dates(text)))
    return bool(open_card(memory, TOOL)) and is_only_days and _is_dated(text)


def next_action(request: Request, results: Sequence[Result]) -> tuple[str, Call | Result] | None:
    card = request.open_card(TOOL) if request.is_elliptical else {}
    if results or not (card or evidence(request.text) > NEVER):
        return None
    employee = request.viewer.employee
    now = timezone.localtime(timezone=zone_of(employee) if employee else None)
    who = {name: card[name] for name in ("group", "people", "where") if card.get(name)}
    who = who or _who(request.viewer, _without_dates(request.text))
    thought = "I look at the time off booked for those days; the tool decides how much the asker may see."
    try:
        return thought, Call(TOOL, _days(request.text, now) | who)
    except Refusal as refusal:
        return f"{refusal} So I ask for the days.", Call(TOOL, who)


def _days(text: str, now: datetime) -> Values:
    said = when.read(text, now)
    if unused := [*said.unread, *re.findall(r"\b\d+\b", said.rest(text))]:
        raise Refusal(f"I could not work out “{unused[0][:24]}”.")
    days = said.days or (now.date(), now.date() + timedelta(days=DAYS_AHEAD if AHEAD.search(text) else 0))
    return {"start": days[0].isoformat(), "end": days[-1].isoformat()}


def _who(viewer: Viewer, text: str) -> Values:
    own, found = viewer.employee, mentions(text)
    if named := [mention.name for mention in found if mention.kind == "person"]:
        return {"group": "reports_of_people" if TEAM.search(text) else "people", "people": named[:20]}
    groups: dict[str, list[str]] = {}
    for mention in found:
        if mention.kind == "value" and mention.name in GROUP_FIELDS:
            groups.setdefault(mention.name, []).extend(mention.meaning.values)
    if groups:
        return {"where": [{"field": field, "values": values[:200]} for field, values in groups.items()]}
    unknown = {mention.text for mention in found if mention.kind == "unknown"}
    if strangers := [name for name in SOMEONE.findall(f"is {text}") if name in unknown]:
        return {"group": "people", "people": [strangers[0][:200]]}
    if EVERYONE.search(text):
        return {"group": "company"}
    if own is None or (not re.search(r"\b(?:my|our)\b", text, re.I) and (viewer.is_hr or viewer.limit)):
        return {"group": "my_hr_scope"}
    if re.search(r"\bmy (?:manager|boss|supervisor)\b", text, re.I) and own.manager:
        return {"group": "people", "people": [own.manager.employee_id]}
    for field, names in (("unit", "department|unit"), ("location", "office|location|site")):
        if re.search(rf"\b(?:my|our) (?:{names})\b", text, re.I) and (value := getattr(own, field)):
            return {"where": [{"field": field, "values": [value]}]}
    return {"group": "my_team"}


def _without_dates(text: str) -> str:
    """So that "3 May" is not taken for a colleague."""
    return " ".join(tokens.blanked(text, [token.span for token in tokens.scan(text)]).split())


def _is_dated(text: str) -> bool:
    try:
        return bool(when.read(text, timezone.localtime()).days)
    except Refusal:
        return True


INTENT = Intent(
    "absences",
    "a question about who is away",
    (),
    next_action,
    fallbacks=("people", "policy"),
    evidence=evidence,
    continues=continues,
)
registry.extend("leave", intents=[INTENT])
