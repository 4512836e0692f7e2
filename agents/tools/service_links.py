"""The errands agent: points to the link or form that HR lists for something done elsewhere."""

from collections.abc import Sequence
from typing import Annotated

from django.utils.translation import gettext_lazy as _
from pydantic import BaseModel, StringConstraints

from agents.models import Outcome
from agents.tools.base import Agent, Call, Privacy, Result, Tool, ToolContext
from agents.tools.markup import escape, link
from hrassist.employees.access import Viewer
from policies.errands import matching
from policies.errands.models import Service


class Errand(BaseModel):
    """A part of a message, in the words that come nearest to a service."""

    request: str
    is_clear: bool
    # Clearly asked for beside the part's question: "I need my payslip and how much leave is left?"
    is_aside: bool = False

    @property
    def call(self) -> Call:
        return Call("find_service", {"request": self.request})


def find_service(context: ToolContext, request: Annotated[str, StringConstraints(max_length=4000)]) -> Result:
    """Find HR's link or form for an errand, such as a payslip, a letter or a change of details. Copy its link."""
    match = matching.best(matching.offered_to(context.viewer), request)
    if match is None:
        return Result(outcome=Outcome.NOT_FOUND, observation="None of HR's services for the asker matches.")
    service = match.service
    action = link(f"Open {service.name}" if service.link else "Fill in the form", service.url)
    offer = f"**{escape(service.name)}**: {escape(service.description)}\n\n{action}"
    reply = offer if match.is_clear else f"This service may help. {offer}"
    return Result.say(Outcome.ANSWERED, reply, links=[service.url])


def read(viewer: Viewer, parts: Sequence[tuple[str, str]]) -> list[Errand]:
    """One for each part, given as its question and its whole text; none if the viewer has no services."""
    if not (entries := matching.offered_to(viewer)):
        return []
    return [_read(entries, question, text) for question, text in parts]


def _read(entries: Sequence[matching.Entry], question: str, text: str) -> Errand:
    asked = matching.best(entries, question)
    if asked and asked.is_clear:
        return Errand(request=question, is_clear=True)
    if text != question:
        background = text.replace(question, "").strip()
        if (aside := matching.best(entries, background)) and aside.is_clear:
            return Errand(request=background, is_clear=False, is_aside=True)
    return Errand(request=question if asked else text, is_clear=False)


# No intents: the services are HR's own and change at any time, so the router cannot learn them from examples.
AGENT = Agent(
    name="errands",
    label=_("HR services"),
    topic=_("Services and forms"),
    privacy=Privacy.OPEN,
    persona="Offers HR's link or form for an errand. Try it before saying that something is not found or not possible.",
    tools=[Tool(find_service, label=_("Looked for one of HR’s services"), privacy=Privacy.OPEN)],
    intents=[],
    is_in_use=Service.objects.exists,
)
