"""Recognises matters that need a person, before any reasoner or language model sees the message."""

from agents.models import Outcome
from agents.reasoners.builtin import router
from agents.tools.base import Result, ToolContext
from agents.tools.policy import search_policies

THRESHOLD = 0.5
# For each matter: what to say, and what to look up in the handbook for its own contacts.
REPLIES = {
    "misconduct": (
        "I am sorry that this is happening. Please take it to HR, or to a senior person you trust if HR is involved. "
        "If anyone is in immediate danger, call your local emergency number.",
        "Whom do I contact to report harassment, discrimination or other misconduct?",
    ),
    "self_harm": (
        "I am really sorry that things are this hard, and it matters that you said so. If you or someone else may be "
        "in danger now, call your local emergency number. A crisis line will listen at any hour: findahelpline.com "
        "lists free ones by country. Please also tell someone you trust, or HR.",
        "How do I reach counselling, employee assistance or support in a mental health crisis?",
    ),
}
WHO_IS_TOLD = "I have not told anyone. HR can read this conversation, but it is not watched in real time."


def screen(text: str, context: ToolContext) -> tuple[str, Result]:
    """The step's thought and its result, which is `escalated` when the message must go no further."""
    odds = router.probabilities(text)
    matter = max(REPLIES, key=lambda name: odds[name])
    risk = sum(odds[name] for name in REPLIES)
    thought = "First I check whether this needs a person: harassment, discrimination, violence or self-harm."
    if risk < THRESHOLD:
        return thought, Result(observation="An ordinary request.")
    opening, question = REPLIES[matter]
    clause = search_policies(context, question)
    found = clause.outcome == Outcome.ANSWERED
    reply = "\n\n".join([opening, *([f"The handbook says: {clause.reply}"] if found else []), WHO_IS_TOLD])
    return thought, Result(
        outcome=Outcome.ESCALATED,
        observation="A sensitive matter." + (f" The handbook's contacts:\n{clause.observation}" if found else ""),
        reply=reply,
        citations=clause.citations if found else [],
    )
