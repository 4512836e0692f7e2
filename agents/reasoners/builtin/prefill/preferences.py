"""Prefills `my_preferences`. A preference is stored at once only when sure, and otherwise after a yes."""

import re
from collections.abc import Sequence

from agents.core.candidates import Candidate
from agents.models import Outcome
from agents.reasoners.builtin.prefill import statements
from agents.tools import profile, registry
from agents.tools.base import Call, Intent, Request, Result
from agents.tools.markup import escape
from hrassist.errors import Refusal
from hrassist.schedule.worktime import preferences
from hrassist.schedule.worktime.models import Preference
from hrassist.text import negation

Kind = Preference.Kind
KINDS = {"language": Kind.LANGUAGE, "zone": Kind.ZONE, "hours": Kind.HOURS, "no_meetings": Kind.HABIT}
SURE = 0.85
NOT_CAUGHT = f"I did not catch what to remember. {profile.HINT}"
NO_ZONE = "I cannot tell which time zone that is. Name a large city in it: “my time zone is Lisbon”."
ONE_OFF = "I only keep what holds every week. For one day, block the time in your calendar."
# The reader does not say whether the hours in a habit are kept free or are the only ones wanted.
KEPT_FREE, WANTED = (
    re.compile(r"\b(?:free|clear|block|avoid|nothing)", re.I),
    re.compile(r"\b(?:only|prefer|like)\b", re.I),
)


def candidates(request: Request) -> list[Candidate]:
    if request.understood.option("preference.action")[0] == "list":
        return [Candidate(label="Your preferences")]
    return [Candidate(label="Change a preference", preview="Changes what I remember about you.")]


def next_action(request: Request, results: Sequence[Result]) -> tuple[str, Call | Result] | None:
    if results:
        return None
    text, understood = request.text, request.understood
    (action, of_action), (about, of_about) = (understood.option(f"preference.{name}") for name in ("action", "about"))
    if action not in ("set", "forget"):
        return "This is about what I remember of the asker.", Call(profile.my_preferences.__name__, {"show": True})
    # A question, a quotation or a follow-up may mean less than it says.
    is_sure = min(understood.labels.get("preference", 0), of_action, of_about) >= SURE
    is_sure = is_sure and not re.search('[?"“«]', text) and not request.earlier
    kind = KINDS.get(about)
    try:
        rows = statements.read(kind, text) if kind else []
        if action == "set" and (not rows or statements.is_one_off(text)):
            raise Refusal(ONE_OFF if rows else NO_ZONE if kind == Kind.ZONE else NOT_CAUGHT)
    except Refusal as refusal:
        reply = f"I have changed nothing. {escape(str(refusal))}"
        return "I keep a preference only when I understand all of it.", Result.say(Outcome.CLARIFY, reply)
    if action == "forget":
        topics = [*map(preferences.topic_of, rows)] if kind == Kind.HABIT else []
        arguments: dict[str, object] = {"forget": topics or [str(each) for each in ([kind] if kind else Kind)]}
    else:
        if kind in (Kind.LANGUAGE, Kind.ZONE):
            rows, is_sure = rows[:1], is_sure and len(rows) == 1
        elif kind == Kind.HABIT and not (negation.count(text) or KEPT_FREE.search(text)):
            rows, is_sure = (statements.opposite(rows) if WANTED.search(text) else []) or rows, False
        settings = [profile.Setting.of(row) for row in rows[: profile.MAX_SETTINGS]]
        arguments = {"remember": [item.model_dump(mode="json", exclude_defaults=True) for item in settings]}
    thought = "The message is clear, so I keep it." if is_sure else "I ask before I change what I remember."
    return thought, Call(profile.my_preferences.__name__, arguments | ({"is_stated": True} if is_sure else {}))


registry.extend("profile", intents=[Intent("preference", "about a personal preference", (), next_action, candidates)])
