"""The leave agent: proposes, changes and cancels the asker's own leave, and says who is away."""

from django.utils.translation import gettext_lazy as _

from agents.tools.base import Agent, Intent, Privacy, Tool, examples
from agents.tools.leave import away, next_action
from agents.tools.leave.asking import request_leave, submit_leave
from agents.tools.leave.requested import cancel_leave, list_leave, withdraw_leave
from hrassist.employees.models import LeaveBalance
from hrassist.system.switches import Feature

AGENT = Agent(
    name="leave",
    topic=_("Leave requests"),
    privacy=Privacy.OPEN,
    persona="Proposes the asker's own leave, lists it, and says who is away. Never approves or declines.",
    tools=[
        Tool(request_leave, label=_("Prepared a leave request"), privacy=Privacy.OPEN, hidden=("draft",)),
        Tool(cancel_leave, label=_("Prepared to cancel leave"), privacy=Privacy.OPEN, hidden=("known",)),
        Tool(list_leave, label=_("Read leave requests"), privacy=Privacy.OPEN),
        away.TOOL,
    ],
    actions=[submit_leave, withdraw_leave],
    feature=Feature.LEAVE,
    is_in_use=LeaveBalance.objects.exists,
    intents=[
        Intent(
            "take_leave",
            "a request for time off",
            examples("take_leave"),
            next_action.act,
            fallbacks=("policy",),
            evidence=next_action.evidence_of_request,
            continues=next_action.continues,
        ),
        Intent(
            "requested_leave",
            "about leave that has been requested",
            examples("requested_leave"),
            next_action.act,
            fallbacks=("policy",),
            evidence=next_action.evidence_of_upkeep,
            continues=next_action.continues,
        ),
    ],
)
