"""The agent that sends HR a change of the asker's own details."""

from typing import Annotated, Any

from django.urls import reverse
from django.utils.translation import gettext_lazy as _
from pydantic import StringConstraints

from agents.core.cards import CardKind, FieldError, OnCard, Options
from agents.models import Outcome
from agents.tools.base import ActionContext, Agent, Offer, Option, Result, Tool, ToolContext, Unavailable
from agents.tools.markup import escape, join, link
from hrassist.changes import details, services
from hrassist.changes.models import MAX_VALUE, Change
from hrassist.employees.access import Viewer
from hrassist.employees.query import Text
from hrassist.errors import Refusal

KIND = "details"


def _offered(viewer: Viewer) -> Options:
    return [(key, detail.label) for key, detail in details.offered().items()]


def change_details(
    context: ToolContext,
    detail: Annotated[Text, OnCard(_("Detail"), options=_offered)],
    value: Annotated[str, StringConstraints(max_length=MAX_VALUE, pattern=r"^[^\x00]*$"), OnCard(_("New value"))],
) -> Result:
    """Offer to send HR a change of the asker's own `address`, `preferred_name`, `phone`, `emergency_contact`, or a
    detail that HR added. Never pay, balances or bank details."""
    if (employee := context.viewer.employee) is None:
        return Result.say(Outcome.NOT_FOUND, "Your account is not linked to an employee record.")
    offered = details.offered()
    key = next((key for key, item in offered.items() if detail.casefold() in (key, item.label.casefold())), None)
    if key is None:
        return not_taken()
    try:
        chosen, value = services.checked(key, value)
    except Refusal as refusal:
        raise FieldError("value", str(refusal)) from None
    reply = f"Shall I send HR this change?\n\n{escape(chosen.label)}: **{escape(value)}**"
    if Change.objects.filter(employee=employee, detail=key, status=Change.Status.WAITING).exists():
        reply += "\n\nIt replaces the change that is still waiting for HR."
    option = Option(label="Send to HR", details={"detail": key, "value": value})
    return Result.say(Outcome.ANSWERED, reply, offer=Offer(kind=KIND, action=send_change.__name__, options=[option]))


def not_taken() -> Result:
    names = [escape(detail.label) for detail in details.offered().values()]
    reply = "I can't send that change myself, but I can open a case so that HR makes it."
    return Result.say(
        Outcome.DENIED, reply + f" The changes that I can send are: {join(names)}." * bool(names), needs_hr=True
    )


def send_change(context: ActionContext, chosen: dict[str, Any]) -> Result:
    try:
        services.propose(chosen["detail"], chosen["value"], actor=context.viewer.user, run_id=context.run_id)
    except Refusal as refusal:
        raise Unavailable(str(refusal)) from None
    url = reverse("profile")
    reply = f"Sent to HR. It shows as pending on {link('your profile', url)} until the HR system has it."
    return Result.say(Outcome.ANSWERED, reply, links=[url])


AGENT = Agent(
    name="details",
    label=_("Changes of details"),
    persona="Sends HR a change of the asker's address, phone and the like.",
    tools=[
        Tool(change_details, label=_("Prepared a change of details"), card=CardKind(KIND, _("Change of details"), KIND))
    ],
    actions=[send_change],
    feature=details.FEATURE,
)
