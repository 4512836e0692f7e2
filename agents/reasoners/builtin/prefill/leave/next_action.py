"""How the built-in reasoner tells acting on leave from asking about it, and which tool it then calls."""

import re
from collections.abc import Sequence
from typing import Any

from agents.models import Outcome
from agents.reasoners.builtin.prefill.leave import calls, reading
from agents.tools.base import Call, Intent, Request, Result, open_card
from agents.tools.phrases import mentions
from hrassist.text import words
from hrassist.text.when import tokens

Move = tuple[str, Call | Result] | None

# Factors on the router's odds. A question that only looks like a request must keep its own agent.
NEVER, LIKELY = 0.001, 20.0


def _words(pattern: str) -> re.Pattern[str]:
    return re.compile(rf"\b(?:{pattern})\b", re.I)


_ABSENCE = _words(r"off|leaves?|holidays?|hols|vacation|pto|sick|half[- ]day|away|[avcs]l|absen\w+")
_NOT_AT_WORK = _words(r"(?:won['’]?t|not|can['’]?t) (?:be|come|coming) in|a break|(?:personal|floating) days?")
_ABOUT_RULES = _words(
    r"how|why|what (?:is|are|happens|if|can|now)|what['’]?s the|where|policy|rules?|allowed|entitled|eligible"
    r"|(?:if|when) (?:i|my|we)"
    r"|do (?:i|we) (?:need|have to|get)|(?:should|must) i|probation|notice|deadline|(?:public|bank|company) holidays?\?"
    r"|is it (?:ok|okay|possible) to|does|will i|would i|is there|are there"
)
_ABOUT_BALANCES = _words(
    r"balances?|enough|left|remaining|encash\w*|cash\w*|sell|carry|carried|accru\w+|paid for|get paid|expire\w*"
)
_ASKS = re.compile(r"\W*(?:what|who|which|when|is|are|was|were|did|do|does|am|has|have)\b", re.I)
_THEN_ASKS = re.compile(r"[.!,]\s+(?:who|what|which|when)\b[^.!?]{0,200}\?", re.I)
_MAY_I = _words(r"(?:can|could|may) (?:i|we)")
_WANTS = _words(r"take|taking|book|request|apply|put|need|want|like|have|log|file|submit|mark|be|calling in")
_ORDERS = _words(r"book|request|apply for|submit|put in|(?:want|like|need) (?:to take|some|a)")
_MINE = _words(
    r"my (?:\w+ ){0,3}(?:leave|holidays?|vacation|pto|off|requests?|application)|(?:i|i['’]ve|i have) booked"
)
_CANCELS = _words(
    r"cancel|withdraw|call off|scrap|retract|delete|remove|(?:no longer|don['’]?t) need"
    # Only as the last clause: another after it usually says what is wanted instead.
    r"|(?:(?:no longer|don['’]?t|do not) (?:want to take|book)|(?:not|no longer|won['’]?t be) taking)"
    r"(?=(?:(?! but )[^,.;]){0,80}\W{0,5}$)"
)
_CHANGES = _words(r"move|change|shift|postpone|push|reschedule|extend|prolong|shorten|cut|swap|switch|amend|make it")
_DECIDES = _words(
    r"approve|decline|reject|deny|refuse|accept|grant|sign off"
    r"|(?:awaiting|waiting for|needs?) (?:me|my \w+)|my approval"
)
_STATUS = _words(
    r"status|requests?|application|pending|approved|declined|rejected|booked|upcoming|coming up|planned|scheduled|next"
)
_APPROVED_YET = _words(r"(?:did|has|have) (?:\w+ ){1,3}(?:approve|decline|reject|accept|sign)\w*")
_WILL_HAVE = _words(
    r"(?:will|would) i (?:have(?! to)|lose|forfeit|carry)|am i going to (?:have(?! to)|lose)|will (?:\w+ of )?my"
)
_NOT_A_FORECAST = _words(r"if|enough|pa(?:y|id)|salary|bonus|pension|meetings?|probation")
_YEAR_END = _words(r"(?:the )?(?:year[- ]end|end of (?:the|this) (?:leave )?year)|this year")
_LAPSES = re.compile(rf"{_YEAR_END.pattern}|\b(?:lose|lapse|forfeit)\b.*\b(?:days|leave|holiday|vacation|pto)\b", re.I)
_STARTS_AFRESH = _words(r"take|book|request")
_GOES_ON = _words(r"it|that|instead|too|also|as well")
# All that an amendment may hold beside dates and a kind of leave.
_AMENDING = frozenset(
    words.keys(
        "a about actually add after all also and apart as back book but can change could day days drop except for from"
        " full go how i id in include instead it just leave lets like make me mean meant minus my no not of off oh ok"
        " okay on one only please plus pls put rather request say skip so sorry start starting take than"
        " thanks that the"
        " then to too until use want we well what whole without would yes you"
        " at by earlier end ending first is last later longer shorter till with"
    )
)


def evidence_of_request(text: str) -> float:
    if _ABOUT_RULES.search(text) or _ABOUT_BALANCES.search(text) or _ASKS.match(text) or _THEN_ASKS.search(text):
        return NEVER
    # "I moved house on Monday, can I take a day?" asks what is allowed: its only date is in the background.
    if (asks := _MAY_I.search(text)) and asks.start() and not reading.is_dated(text[asks.start() :]):
        return NEVER
    if not reading.is_dated(text):
        is_timely = bool(tokens.scan(text) or tokens.unread(text, [], []))
        return 1 if _ABSENCE.search(text) and not _MAY_I.search(text) and (_ORDERS.search(text) or is_timely) else NEVER
    if not (_ABSENCE.search(text) or _NOT_AT_WORK.search(text) or reading.named_kinds(text)):
        return NEVER  # Working from home or a course has dates too.
    return LIKELY if _ABSENCE.search(text) and _WANTS.search(text) and not _MINE.search(text) else 1


def evidence_of_upkeep(text: str) -> float:
    about_rules = _ABOUT_RULES.search(re.sub(r"what(?:['’]?s| is) the status|what are my", "", text, flags=re.I))
    if about_rules or _ABOUT_BALANCES.search(text) or not (_ABSENCE.search(text) or "request" in text.lower()):
        return NEVER
    if _CANCELS.search(text) or _CHANGES.search(text):
        if _MAY_I.search(text) and not reading.is_dated(text):
            return NEVER
        return LIKELY if reading.is_dated(text) else 1
    if _DECIDES.search(text):
        return NEVER if re.search(r"\b(?:who|can|before)\b(?! you)", text, re.I) else 3
    return 3 if _STATUS.search(text) else NEVER


def _is_amendment(text: str) -> bool:
    found = mentions(reading.without_dates(text))
    named = reading.named_kinds(text)
    kinds = {kind.key for kind in named}
    rest = {key for mention in found if mention.name not in kinds for key in words.keys(mention.text)}
    rest -= set(words.keys(" ".join(["annual sick", *(kind.label for kind in named)]))) if kinds else set()
    says_something = tokens.scan(text) or kinds or reading.WHOLE_DAYS.search(text)
    return bool(says_something) and _AMENDING.issuperset(rest)


def continues(text: str, memory: dict[str, Any]) -> bool:
    state = memory.get("leave", {})
    if card := open_card(memory, "request_leave") or open_card(memory, "change_leave"):
        is_new = _STARTS_AFRESH.search(text) and not _GOES_ON.search(text) and card.get("start") and card.get("end")
        return not is_new and not text.lower().startswith("is ") and _is_amendment(_CHANGES.sub(" ", text))
    if "cancelling" in state:
        return reading.is_dated(text) and _is_amendment(text)
    if "request" not in state or not (_CANCELS.search(text) or _CHANGES.search(text)):
        return False
    rest = reading.without_dates(_CANCELS.sub(" ", _CHANGES.sub(" ", text)))
    return (_AMENDING | {"by", "them", "this"}).issuperset(words.keys(rest)) and not re.match(r"\W*how\b", text, re.I)


def act(request: Request, results: Sequence[Result]) -> Move:
    if results:
        return None
    text, earlier = request.text, request.earlier if request.is_elliptical else {}
    if (call := _call(request, earlier)) is None:
        return None
    if call.tool == "list_leave":
        return "I list the requests. Deciding on one is for a person, so I only link its page.", call
    if request.viewer.employee and reading.is_for_another(request.viewer.employee, text):
        return "That is someone else's leave.", Result.say(Outcome.DENIED, reading.NOT_YOURS)
    return "I fill in what the message says, and leave empty what I am not sure of.", call


def _call(request: Request, earlier: dict[str, Any]) -> Call | None:
    text, employee, state = request.text, request.viewer.employee, earlier.get("leave", {})
    if card := open_card(earlier, "request_leave"):
        return calls.request(employee, text, card)
    if card := open_card(earlier, "change_leave"):
        return calls.amend_change(employee, text, card, earlier.get("question", ""))
    if "cancelling" in state:
        return calls.cancel(employee, text, None)
    if _DECIDES.search(text) and not _APPROVED_YET.search(text) and evidence_of_upkeep(text) > NEVER:
        return Call("list_leave", {"to_decide": True})
    is_upkeep = bool(state) or evidence_of_upkeep(text) > NEVER
    if is_upkeep and _CANCELS.search(text):
        return calls.cancel(employee, _CANCELS.sub("", text).strip(), state.get("request"))
    if is_upkeep and _CHANGES.search(text) and (state or _MINE.search(text) or "'s" in text):
        return calls.change(employee, text, state.get("request"))
    wants_a_list = is_upkeep and (_MINE.search(text) or _ASKS.match(text) or re.match(r"\W*(?:show|list)", text, re.I))
    if evidence_of_request(text) > NEVER and not (wants_a_list and not _WANTS.search(_MINE.sub("", text))):
        return calls.request(employee, text, {})
    return Call("list_leave", {}) if is_upkeep else None


def evidence_of_forecast(text: str) -> float:
    if not _WILL_HAVE.search(text) or _DECIDES.search(text) or _NOT_A_FORECAST.search(text):
        return NEVER
    return LIKELY if _LAPSES.search(text) or reading.is_dated(text) else NEVER


def forecast(request: Request, results: Sequence[Result]) -> Move:
    card = request.open_card("forecast_leave") if request.is_elliptical else {}
    if results or not (card or evidence_of_forecast(request.text) > NEVER):
        return None
    call = calls.forecast(request.viewer.employee, _YEAR_END.sub(" ", request.text), card)
    return ("I run the balance forward by the terms that HR has set.", call) if call else None


def _asks_about_another_day(text: str, memory: dict[str, Any]) -> bool:
    return bool(open_card(memory, "forecast_leave")) and not _STARTS_AFRESH.search(text) and _is_amendment(text)


INTENTS = [
    Intent(
        "take_leave",
        "a request for time off",
        (),
        act,
        fallbacks=("policy",),
        evidence=evidence_of_request,
        continues=continues,
    ),
    Intent(
        "requested_leave",
        "about leave that has been requested",
        (),
        act,
        fallbacks=("policy",),
        evidence=evidence_of_upkeep,
        continues=continues,
    ),
    Intent(
        "leave_forecast",
        "a question about a future leave balance",
        (),
        forecast,
        fallbacks=("policy",),
        evidence=evidence_of_forecast,
        continues=_asks_about_another_day,
    ),
]
