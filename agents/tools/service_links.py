"""The agent that points to the link or form that HR lists for something done elsewhere."""

from typing import Annotated

from django.utils.translation import gettext_lazy as _
from pydantic import StringConstraints

from agents.models import Outcome
from agents.tools.base import Agent, Privacy, Result, Tool, ToolContext
from agents.tools.markup import escape, link
from policies.service_links import matching
from policies.service_links.models import Service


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


# No intents: the services are HR's own and change at any time, so the router cannot learn them from examples.
AGENT = Agent(
    # The name under which its steps are stored.
    name="errands",
    label=_("HR services"),
    topic=_("Services and forms"),
    privacy=Privacy.OPEN,
    persona="Offers HR's link or form for an errand. Try it before saying that something is not found or not possible.",
    tools=[Tool(find_service, label=_("Looked for one of HR’s services"), privacy=Privacy.OPEN)],
    intents=[],
    is_in_use=Service.objects.exists,
)
