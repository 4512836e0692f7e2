"""Prefills `my_preferences` with what `statements` reads in the employee's own message."""

from collections.abc import Sequence

from agents.models import Outcome
from agents.reasoners.builtin.prefill import statements
from agents.tools import profile, registry
from agents.tools.base import Call, Intent, Request, Result
from hrassist.schedule.worktime import preferences
from hrassist.schedule.worktime.models import Preference


def next_action(request: Request, results: Sequence[Result]) -> tuple[str, Call | Result] | None:
    if results:
        return None
    # The whole message is read, since a part of it may be quoted, supposed or somebody else's words.
    said = (
        statements.read(request.message or request.text) if statements.read(request.text) else statements.Statements()
    )
    if said.problems or not said:
        reply = said.problems[0] if said.problems else f"I did not catch what to remember. {profile.HINT}"
        result = Result.say(Outcome.CLARIFY, f"I have changed nothing. {reply}").tentative_if(not said)
        return "I keep a preference only when I understand all of it.", result
    arguments = {
        "remember": [profile.Setting.of(row).model_dump(mode="json", exclude_defaults=True) for row in said.stated],
        "forget": [*map(str, said.withdrawn_kinds), *map(preferences.topic_of, said.withdrawn)],
        "show": said.wants_list,
        "is_stated": True,
    }
    call = Call(profile.my_preferences.__name__, {name: value for name, value in arguments.items() if value})
    return "This is about what I remember of the asker.", call


def evidence(text: str) -> float:
    """The grammar is strict, so a text that it reads whole needs no guessing."""
    said = statements.read(text)
    # Before a question, a preference is its background: "I work 8 to 4. Do I get a lunch break?"
    if not said or (said.others and "?" in text):
        return 0.05
    return 1.0 if said.others else 1e6


def set_apart(message: str) -> tuple[str, str]:
    """The sentences that state a preference beside something else, and what is left to answer."""
    whole = statements.read(message)
    if not (whole and whole.others):
        return "", message
    stated, rest = [], []
    for sentence in statements.split(message):
        said = statements.read(sentence)
        is_preference = said and not (said.others or said.wants_list)
        if is_preference:
            stated.append(sentence)
        # Hours and places may also be a question's background: "I work 8 to 4. Do I get a lunch break?"
        if not is_preference or any(row.kind in (Preference.Kind.HOURS, Preference.Kind.ZONE) for row in said.stated):
            rest.append(sentence)
    return (" ".join(stated), "\n".join(rest)) if stated and rest else ("", message)


INTENT = Intent(
    "preference",
    "about a personal preference",
    (),
    next_action,
    evidence=evidence,
    set_apart=set_apart,
)
registry.extend("profile", intents=[INTENT])
