"""The profile agent: remembers the asker's language, time zone, working hours and meeting habits.

The tool takes no value from a reasoner. It reads the employee's own message, so no document or model can set anything.
"""

from collections.abc import Sequence
from datetime import time
from typing import Any

from django.urls import reverse
from django.utils.translation import gettext_lazy as _

from agents.models import Outcome
from agents.tools.base import (
    ActionContext,
    Agent,
    Call,
    Intent,
    Privacy,
    Request,
    Result,
    Tool,
    ToolContext,
    examples,
)
from agents.tools.markup import escape, link
from hrassist.errors import Refusal
from hrassist.schedule.worktime import preferences, statements
from hrassist.schedule.worktime.models import Preference

Kind = Preference.Kind
NO_RECORD = "Your account has no employee record, so I have nowhere to keep preferences."
HINT = (
    "You can tell me things like “no meetings before 10”, “keep Fridays free”, “I work 8 to 4”, "
    "“my time zone is Lisbon” or “answer me in German”."
)
ENGLISH_ONLY = "I can only word my replies in English here; the language applies when a language model answers you."
HOURS_ONLY = "I use these hours for meetings. Your leave is still counted by the week that HR has set."


def my_preferences(context: ToolContext, part: str = "") -> Result:
    """Save, forget or list the asker's language, time zone, work hours or meeting habits, read from their message."""
    if (employee := context.viewer.employee) is None:
        return Result.say(Outcome.NOT_FOUND, NO_RECORD)
    said = statements.read(context.message)
    if part and not statements.read(part):
        said = statements.Statements()
    if said.problems or not said:
        reply = said.problems[0] if said.problems else f"I did not catch what to remember. {HINT}"
        return Result.say(Outcome.CLARIFY, f"I have changed nothing. {reply}").tentative_if(not said)
    stated = {preferences.topic_of(row): row for row in said.stated}
    withdrawn = set(map(preferences.topic_of, said.withdrawn))
    stored = list(employee.preferences.all())
    forgotten = [row for row in stored if row.kind in said.withdrawn_kinds or row.topic in withdrawn]
    blocks = []
    if forgotten:
        blocks.append(_listed("I have forgotten:", forgotten))
    elif withdrawn or said.withdrawn_kinds:
        blocks.append("I had not saved that, so there is nothing to forget.")
    if stated:
        blocks.append(_listed("I will remember:", list(stated.values())))
        blocks += _caveats(list(stated.values()), context)
    if said.wants_list:
        kept = [row for row in stored if row not in forgotten and row.topic not in stated]
        if kept or not stated:
            blocks.append(_listed("You have told me:", kept) if kept else f"I have nothing saved about you. {HINT}")
    url = reverse("profile")
    blocks.append(f"You can see and delete what I remember on {link('your profile', url)}.")
    details = {"forget": [row.topic for row in forgotten], "remember": list(map(_dump, stated.values()))}
    effects = [(change_preferences.__name__, details)] if forgotten or stated else []
    return Result.say(Outcome.ANSWERED, "\n\n".join(blocks), links=[url], effects=effects)


def change_preferences(context: ActionContext, details: dict[str, Any]) -> Result:
    if (employee := context.viewer.employee) is None:
        raise Refusal(NO_RECORD)
    preferences.forget(employee, employee.preferences.filter(topic__in=details["forget"]), run_id=context.run_id)
    preferences.remember(employee, list(map(_load, details["remember"])), run_id=context.run_id)
    return Result(observation="The preferences were changed.")


def _listed(heading: str, rows: Sequence[Preference]) -> str:
    return "\n".join([heading, "", *(f"- {row.get_kind_display()}: {escape(str(row))}" for row in rows)])


def _caveats(stated: Sequence[Preference], context: ToolContext) -> list[str]:
    is_foreign = any(row.kind == Kind.LANGUAGE and row.value != "en" for row in stated)
    caveats = [ENGLISH_ONLY] if is_foreign and not context.is_for_model else []
    return [*caveats, HOURS_ONLY] if any(row.kind == Kind.HOURS for row in stated) else caveats


def _dump(row: Preference) -> dict[str, Any]:
    times = [at and at.isoformat() for at in (row.starts, row.ends)]
    return {"kind": str(row.kind), "value": row.value, "weekday": row.weekday, "times": times}


def _load(row: dict[str, Any]) -> Preference:
    starts, ends = (at and time.fromisoformat(at) for at in row["times"])
    return Preference(kind=row["kind"], value=row["value"], weekday=row["weekday"], starts=starts, ends=ends)


def _next_action(request: Request, results: Sequence[Result]) -> tuple[str, Call] | None:
    if results:
        return None
    return "This is about what I remember of the asker.", Call(my_preferences.__name__, {"part": request.text})


def _evidence(text: str) -> float:
    """The grammar is strict, so a text that it reads whole needs no guessing."""
    said = statements.read(text)
    # Before a question, a preference is its background: "I work 8 to 4. Do I get a lunch break?"
    if not said or (said.others and "?" in text):
        return 0.05
    return 1.0 if said.others else 1e6


AGENT = Agent(
    name="profile",
    topic=_("Preferences"),
    privacy=Privacy.OPEN,
    persona="Remembers or forgets a lasting preference when the employee states it.",
    tools=[
        Tool(my_preferences, label=_("Looked at the employee’s preferences"), privacy=Privacy.OPEN, hidden=("part",))
    ],
    intents=[
        Intent("preference", "about a personal preference", examples("preference"), _next_action, evidence=_evidence)
    ],
    actions=[change_preferences],
)
