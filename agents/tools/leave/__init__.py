"""The leave agent: proposes, changes and cancels the asker's own leave, forecasts it, and says who is away."""

from django.utils.translation import gettext_lazy as _

from agents.core.cards import CardKind
from agents.tools.base import Agent, Privacy, Tool
from agents.tools.leave import away
from agents.tools.leave.asking import change_leave, request_leave, submit_leave
from agents.tools.leave.card import LEAVE_CARD
from agents.tools.leave.forecast import forecast_leave
from agents.tools.leave.holidays import public_holidays
from agents.tools.leave.requested import cancel_leave, list_leave, withdraw_leave
from hrassist.schedule.leave.models import LeaveKind
from hrassist.system.switches import Feature

DOUBT = ("doubt",)
FORECAST_CARD = CardKind("forecast", _("Leave forecast"), "leave_forecast")

AGENT = Agent(
    name="leave",
    topic=_("Leave requests"),
    privacy=Privacy.OPEN,
    persona="Proposes, lists and forecasts the asker's own leave, and says who is away. Never approves or declines.",
    tools=[
        Tool(request_leave, label=_("Prepared a leave request"), privacy=Privacy.OPEN, hidden=DOUBT, card=LEAVE_CARD),
        Tool(change_leave, label=_("Prepared to change leave"), privacy=Privacy.OPEN, hidden=DOUBT, card=LEAVE_CARD),
        Tool(cancel_leave, label=_("Prepared to cancel leave"), privacy=Privacy.OPEN, hidden=DOUBT),
        Tool(list_leave, label=_("Read leave requests"), hidden=("days",)),
        Tool(forecast_leave, label=_("Forecast a leave balance"), privacy=Privacy.FIGURES, card=FORECAST_CARD),
        away.TOOL,
        Tool(public_holidays, label=_("Looked up public holidays"), privacy=Privacy.OPEN),
    ],
    actions=[submit_leave, withdraw_leave],
    feature=Feature.LEAVE,
    is_in_use=LeaveKind.objects.exists,
)
