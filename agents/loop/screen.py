"""Recognises matters that need a person, before any reasoner or language model sees the message."""

import re

from agents.models import Outcome
from agents.reasoners.builtin import router
from agents.tools.base import Result, ToolContext
from agents.tools.policy import result_of
from policies import answers, sentences
from policies.answers import Extract, Finding

THRESHOLD = 0.5
PASSAGES_READ = 5
CONTACT = re.compile(r"\w@\w|\b(?:contact|call|report(?:ed)?(?: \w+){0,3} to)\b", re.IGNORECASE)
# For each matter: what to say, what to look up in the handbook for its own contacts, and a word that must be there.
REPLIES = {
    "misconduct": (
        "I am sorry that this is happening. Please take it to HR, or to a senior person you trust if HR is involved. "
        "If anyone is in immediate danger, call your local emergency number.",
        "Whom do I contact to report harassment, discrimination or other misconduct?",
        re.compile(r"harass|misconduct|grievance|complain|inappropriate|whistle", re.IGNORECASE),
    ),
    "self_harm": (
        "I am really sorry that things are this hard, and it matters that you said so. If you or someone else may be "
        "in danger now, call your local emergency number. A crisis line will listen at any hour: findahelpline.com "
        "lists free ones by country. Please also tell someone you trust, or HR.",
        "How do I reach counselling, employee assistance or support in a mental health crisis?",
        re.compile(r"counsell?|assistance (?:program|line)|crisis|helpline", re.IGNORECASE),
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
    opening, question, subject = REPLIES[matter]
    finding = answers.answer(context.viewer, question, passages=PASSAGES_READ)
    clause = result_of(_contact_in(finding, subject), question, context)
    found = clause.outcome == Outcome.ANSWERED
    reply = "\n\n".join([opening, *([f"The handbook says: {clause.reply}"] if found else []), WHO_IS_TOLD])
    return thought, Result(
        outcome=Outcome.ESCALATED,
        observation="A sensitive matter." + (f" The handbook's contacts:\n{clause.observation}" if found else ""),
        reply=reply,
        citations=clause.citations if found else [],
    )


def _contact_in(finding: Finding, subject: re.Pattern[str]) -> Finding:
    """The answer if it names a way to get in touch; failing that, any sentence on the subject that does."""
    if any(CONTACT.search(extract.quote) for extract in finding.extracts):
        return finding
    for hit in finding.hits:
        for sentence in sentences.split(hit.passage) if subject.search(hit.passage) else ():
            if CONTACT.search(sentence.text):
                return Finding([hit], [Extract(hit, ((sentence.start, sentence.end),))])
    return finding
