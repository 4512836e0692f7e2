"""What the assistant says about itself. Each statement is read from this installation's settings."""

from collections.abc import Callable, Sequence
from typing import Literal

from django.conf import settings
from django.urls import reverse
from django.utils.translation import gettext_lazy as _

from agents.core.candidates import Candidate
from agents.models import Conversation, Outcome
from agents.oversight.cases import confidential, owners
from agents.oversight.cases.wording import elsewhere
from agents.tools import registry
from agents.tools.base import Call, Intent, Privacy, Request, Result, Tool, ToolContext
from agents.tools.markup import escape, join, link
from hrassist.access.privacy import retention
from hrassist.accounts.models import Role
from hrassist.ml.llm import servers
from hrassist.system import switches
from hrassist.system.switches import Feature

Topic = Literal["abilities", "identity", "privacy", "sources", "after_report"]

LABELS = {
    "abilities": "What I can do",
    "identity": "What I am",
    "privacy": "Who can read this conversation",
    "sources": "Where my answers come from",
    "after_report": "What happens after a report",
}
# By intent. Each is named only while its agent is switched on and has something to work on.
ABILITIES = {
    "policy": "Answer from the company's policies, and show the clause",
    "record": "Look up your record, your leave balances, your team and colleagues",
    "sum": "Work out what a policy comes to for you, and show the working",
    "spend": "Total and list recorded expenses",
    "leave_request": "Request, change and cancel leave, and say who is off",
    "meeting_request": "Find a time for a meeting, and book it",
    "letter": "Ask HR for a letter that confirms your job",
    "details": "Send HR a change of your details",
    "life": "Guide you through a life event, such as a birth, a death or a move",
    "inbox": "Say what waits for you to approve or do",
    "service": "Find HR's links and forms",
    "person": "Pass a matter to a person in HR, and say how your case stands",
}
PAGES = {"Report a concern": "report-concern", "Privacy notice": "privacy-notice", "Your cases": "case-list"}


def about_assistant(context: ToolContext, topic: Topic) -> Result:
    """Say what the assistant does, or who can read what is written to it."""
    conversation = Conversation.objects.filter(pk__in=[context.conversation_id]).first()
    reply = "\n\n".join(filter(None, _TOPICS[topic](context, conversation or Conversation())))
    return Result.say(Outcome.ANSWERED, reply, links=[reverse(page) for page in PAGES.values()])


def _page(name: str) -> str:
    return link(name, reverse(PAGES[name]))


def _abilities(context: ToolContext, conversation: Conversation) -> list[str]:
    usable = {
        intent.name: intent
        for agent in registry.AGENTS
        if not (agent.feature and switches.off(agent.feature)) and agent.is_in_use()
        for intent in agent.intents
    }
    if switches.off(Feature.PAY):
        usable.pop("sum", None)
    lines = [ability for name, ability in ABILITIES.items() if name in usable]
    lines += [f"Help with {escape(intent.description)}" for intent in usable.values() if intent.examples]
    return [
        "I can:",
        "\n".join(f"- {line}" for line in lines),
        "Ask in your own words. I never change pay or balances.",
    ]


def _identity(context: ToolContext, conversation: Conversation) -> list[str]:
    return [
        "I am HR Assist, an AI assistant and not a person. I can be wrong, so I show where each answer comes from. "
        "Ask me for a person in HR at any time.",
        _models(conversation),
    ]


def _sources(context: ToolContext, conversation: Conversation) -> list[str]:
    return [
        "My answers come from the policies that HR has uploaded, the records that you may see, and answers that HR has "
        "approved. I do not search the web.",
        "I can be wrong, so I cite the clause, and list my steps under “How I worked it out”. "
        "If an answer looks wrong, mark it as not helpful, and HR can review it.",
    ]


def _privacy(context: ToolContext, conversation: Conversation) -> list[str]:
    if conversation.is_confidential:
        readers = f"This conversation is confidential: only you and confidential HR can open it. {_handlers(context)}"
    else:
        readers = (
            "This conversation is stored. HR and auditors can review it, and each opening is logged. "
            "Your name and pay are hidden from them unless they give a reason, or you open a case."
        )
    days = retention.periods().get("confidential" if conversation.is_confidential else "conversations")
    kept = (
        f"It is deleted {days} days after its last message, unless a case or a legal hold keeps it."
        if days
        else "HR has set no date for deleting it."
    )
    return [
        f"{readers} {_manager(context, conversation)}".strip(),
        _models(conversation),
        f"{kept} Whoever runs the server can reach what it stores. See the {_page('Privacy notice')}, "
        f"or use {_page('Report a concern')} for a confidential matter.",
    ]


def _after_report(context: ToolContext, conversation: Conversation) -> list[str]:
    opening = ""
    if conversation.is_confidential:
        has_case = conversation.cases.exists()
        opening = "This conversation has a confidential case." if has_case else "Nobody has been notified so far."
        opening += " Only you and confidential HR can open it."
    return [
        opening,
        f"{_page('Report a concern')} opens a case that goes, with your name, to confidential HR. {_handlers(context)} "
        "On the form you can keep it from any of them, and nobody can open a case about themselves. "
        "Nobody else is told: not your manager, other HR staff or the person concerned.",
        "The email to its handlers does not say who wrote, or what. "
        f"An answer is due in {settings.CASE_WORKING_DAYS} working days, and appears under {_page('Your cases')}. "
        "What is done next is for HR to decide.",
    ]


def _handlers(context: ToolContext) -> str:
    """Everyone with the role. Whom the asker has left out before would show a reviewer that they made a report."""
    if names := [escape(str(user)) for user in owners.holders(Role.CONFIDENTIAL_HR).exclude(pk=context.viewer.user.pk)]:
        return f"Confidential HR is {join(names)}."
    return f"Nobody else has that role yet, so a report is kept unread until someone does. {escape(elsewhere())}"


def _manager(context: ToolContext, conversation: Conversation) -> str:
    employee = context.viewer.employee
    user = employee.manager.user if employee and employee.manager else None
    if user and confidential.readable_conversations(user).filter(pk=conversation.pk).exists():
        return "Your manager has one of those roles, and so can open it."
    return "Your manager cannot open it, nor can colleagues without such a role."


def _models(conversation: Conversation) -> str:
    said = []
    if (server := servers.current()) and conversation.is_confidential:
        said.append("A confidential conversation is not sent to the language model, from the moment that it became so.")
    elif server:
        place = servers.Provider(server.provider)
        where = "on a server that your company chose" if place == servers.Provider.OWN else f"at {place.label}"
        said.append(
            f"Your messages, and what I look up for them, are sent to a language model {where} "
            f"({escape(server.model)}), unless they seem to be about a sensitive matter."
        )
    if settings.EMBEDDING_MODEL.startswith("openai:"):
        said.append("To search the policies, your questions are sent to a separate embedding service.")
    return " ".join(said) or "I run on your company's own server, and send nothing to an outside AI service."


_TOPICS: dict[str, Callable[[ToolContext, Conversation], list[str]]] = {
    "abilities": _abilities,
    "identity": _identity,
    "privacy": _privacy,
    "sources": _sources,
    "after_report": _after_report,
}


def _topics(request: Request) -> list[Candidate]:
    odds = request.understood.options.get("about.topic", {})
    return [
        Candidate(label=label, fit=odds[topic], values={"topic": topic}, is_harmless=True)
        for topic, label in LABELS.items()
        if topic in odds
    ]


def _tell(request: Request, results: Sequence[Result]) -> tuple[str, Call] | None:
    return None if results else ("I read how I am set up here.", Call("about_assistant", request.chosen))


TOOL = Tool(about_assistant, label=_("Read its own settings"), privacy=Privacy.OPEN)
INTENT = Intent("about", "a question about me", (), _tell, _topics, is_verbatim=True)
