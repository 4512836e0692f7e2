"""The agent that points to the link or form that HR lists for something done elsewhere."""

from collections.abc import Sequence
from typing import Annotated

from django.utils.translation import gettext_lazy as _
from pydantic import Field, StringConstraints

from agents.core.candidates import Candidate
from agents.models import Outcome
from agents.tools.base import Agent, Call, Intent, Privacy, Request, Result, Tool, ToolContext
from agents.tools.markup import escape, link
from policies.service_links import finding
from policies.service_links.models import Service

# Only a wording that HR listed gets these odds.
LISTED = 0.99


def find_service(
    context: ToolContext,
    request: Annotated[str, StringConstraints(max_length=4000)],
    service: Annotated[int, Field(ge=0, lt=2**63)] | None = None,
) -> Result:
    """Find HR's link or form for an errand, such as a payslip or a change of details. Copy its link."""
    if service is None:
        found = finding.best(context.viewer, request)
    else:
        found = Service.objects.applying_to(context.viewer).filter(pk=service).first()
    if found is None:
        return Result(outcome=Outcome.NOT_FOUND, observation="None of HR's services for the asker matches.")
    action = link(f"Open {found.name}" if found.link else "Fill in the form", found.url)
    reply = f"**{escape(found.name)}**: {escape(found.description)}\n\n{action}"
    return Result.say(Outcome.ANSWERED, reply, links=[found.url])


def _services(request: Request) -> list[Candidate]:
    return [
        Candidate(label=service.name, fit=odds * _is_errand(request, odds), values={"service": service.pk})
        for service, odds in finding.ranked(request.viewer, request.text)
        if odds
    ]


def _is_errand(request: Request, odds: float) -> float:
    """A question about a service is the handbook's if that answers it, unless it is in HR's own wording."""
    if odds >= LISTED or not (is_question := request.understood.labels.get("policy")):
        return 1.0
    return 1 - is_question * max((clause.odds for clause in request.clauses), default=0)


def _point_to(request: Request, results: Sequence[Result]) -> tuple[str, Call] | None:
    call = Call("find_service", {"request": request.text, **request.chosen})
    return None if results else ("HR lists a service for this, so I give its link.", call)


AGENT = Agent(
    # The name under which its steps are stored.
    name="errands",
    label=_("HR services"),
    topic=_("Services and forms"),
    privacy=Privacy.OPEN,
    persona="Offers HR's link or form for an errand. Try it before saying that something is not found or not possible.",
    tools=[Tool(find_service, label=_("Looked for one of HR’s services"), privacy=Privacy.OPEN, hidden=("service",))],
    # The odds of the reader's label are among the signs that a service is ranked by.
    intents=[Intent("service", "a request for one of HR's services", (), _point_to, _services, ranks_itself=True)],
    is_in_use=Service.objects.exists,
)
