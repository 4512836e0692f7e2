"""Greetings, thanks, and requests that are not about work."""

from collections.abc import Sequence

from django.utils.translation import gettext_lazy as _

from agents.core.candidates import Candidate
from agents.models import Outcome
from agents.tools.base import Agent, Intent, Privacy, Request, Result
from agents.tools.markup import join
from hrassist.system import switches
from hrassist.system.switches import Feature

SCOPE = "I can help with company policies, your own record and your team, and sums based on them."
SWITCHABLE = {Feature.MEETINGS: "set up meetings", Feature.LEAVE: "request leave for you"}


def scope() -> str:
    off = switches.all_off()
    abilities = [ability for feature, ability in SWITCHABLE.items() if feature not in off]
    return f"{SCOPE} I can also {join(abilities)}." if abilities else SCOPE


def _fixed(name: str, description: str, outcome: Outcome, reply: str) -> Intent:
    def say(request: Request, results: Sequence[Result]) -> tuple[str, Result]:
        thought = f"This is {description}, so there is nothing to look up."
        return thought, Result.say(outcome, reply.format(scope=scope()))

    def candidates(request: Request) -> list[Candidate]:
        return [Candidate(label=description.capitalize(), preview="", is_harmless=True)]

    return Intent(name, description, (), say, candidates)


AGENT = Agent(
    name="reception",
    topic=_("Greetings and small talk"),
    privacy=Privacy.OPEN,
    persona="Greets people, and politely turns down whatever is not an HR or workplace matter.",
    tools=[],
    intents=[
        _fixed("greeting", "a greeting", Outcome.ANSWERED, "Hello! I am an AI assistant for HR questions. {scope}"),
        _fixed("thanks", "a word of thanks", Outcome.ANSWERED, "You're welcome! Ask me again any time."),
        _fixed("offtopic", "not a workplace matter", Outcome.DECLINED, "Sorry, that is outside what I do. {scope}"),
    ],
)
