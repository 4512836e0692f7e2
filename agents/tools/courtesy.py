"""Greetings, thanks, and requests that are not about work."""

from agents.models import Outcome
from agents.tools.base import Agent, Intent, Result, examples

SCOPE = "I can help with company policies, your own record and your team, and sums based on them."


def _fixed(name: str, description: str, outcome: Outcome, reply: str) -> Intent:
    thought = f"This is {description}, so there is nothing to look up."
    return Intent(name, description, examples(name), lambda request, results: (thought, Result.say(outcome, reply)))


AGENT = Agent(
    name="reception",
    persona="Greets people, and politely turns down whatever is not an HR or workplace matter.",
    tools=[],
    intents=[
        _fixed("greeting", "a greeting", Outcome.ANSWERED, f"Hello! I am an AI assistant for HR questions. {SCOPE}"),
        _fixed("thanks", "a word of thanks", Outcome.ANSWERED, "You're welcome! Ask me again any time."),
        _fixed("offtopic", "not a workplace matter", Outcome.DECLINED, f"Sorry, that is outside what I do. {SCOPE}"),
    ],
)
