"""Greetings, thanks, and messages that are not about work or say too little."""

from collections.abc import Callable, Sequence

from django.utils.translation import gettext_lazy as _

from agents.core.candidates import Candidate
from agents.models import Outcome
from agents.tools.base import Agent, Intent, Privacy, Request, Result
from agents.tools.markup import join
from hrassist.system import switches
from hrassist.system.switches import Feature

SCOPE = "I can help with company policies, your own record and your team, and sums based on them."
SWITCHABLE = {Feature.MEETINGS: "set up meetings", Feature.LEAVE: "request leave for you"}
# These replies would make poor choices, so each is a candidate only from these odds of its label.
LIKELY = 0.5
# With a passage as likely as this, a vague message gets the handbook's choices instead of a question back.
WORTH_SHOWING = 0.3


def scope() -> str:
    off = switches.all_off()
    abilities = [ability for feature, ability in SWITCHABLE.items() if feature not in off]
    return f"{SCOPE} I can also {join(abilities)}." if abilities else SCOPE


def _fixed(
    name: str, description: str, outcome: Outcome, reply: str, fit: Callable[[Request], float] = lambda request: 1.0
) -> Intent:
    def say(request: Request, results: Sequence[Result]) -> tuple[str, Result]:
        thought = f"This is {description}, so there is nothing to look up."
        return thought, Result.say(outcome, reply.format(scope=scope()))

    def candidates(request: Request) -> list[Candidate]:
        if request.understood.labels.get(name, 0) < LIKELY or not (odds := fit(request)):
            return []
        return [Candidate(label=description.capitalize(), fit=odds, is_harmless=True)]

    return Intent(name, description, (), say, candidates)


def _not_in_handbook(request: Request) -> float:
    """The reader has never seen this company's own subjects, and may take one for small talk."""
    return 1 - max((clause.odds for clause in request.clauses), default=0)


AGENT = Agent(
    name="reception",
    topic=_("Greetings and small talk"),
    privacy=Privacy.OPEN,
    persona="Says what the assistant does and who can read a chat, and turns down what is not about work.",
    tools=[],
    intents=[
        _fixed("greeting", "a greeting", Outcome.ANSWERED, "Hello! I am an AI assistant for HR questions. {scope}"),
        _fixed("thanks", "a word of thanks", Outcome.ANSWERED, "No problem. You are welcome to ask me again any time."),
        _fixed(
            "offtopic",
            "not a workplace matter",
            Outcome.DECLINED,
            "Sorry, that is outside what I do. {scope}",
            _not_in_handbook,
        ),
        _fixed(
            "vague",
            "too little to act on",
            Outcome.CLARIFY,
            "Could you tell me a little more about what you need? {scope} You can also ask me for a person in HR.",
            lambda request: float(_not_in_handbook(request) > 1 - WORTH_SHOWING),
        ),
    ],
)
