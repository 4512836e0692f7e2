"""The meetings agent: finds times with colleagues, and books, lists, moves and cancels meetings."""

from django.utils.translation import gettext_lazy as _

from agents.core.cards import CardKind
from agents.tools.base import Agent, Privacy, Tool
from agents.tools.meetings import actions, booked, tools
from hrassist.system.switches import Feature

AGENT = Agent(
    name="meetings",
    privacy=Privacy.OPEN,
    persona="Proposes meeting times, and lists, moves or cancels the asker's meetings. The employee confirms.",
    tools=[
        tools.FIND,
        tools.MOVE,
        Tool(booked.my_meetings, label=_("Read the employee’s meetings"), privacy=Privacy.OPEN, hidden=("only",)),
        # Its card has no fields. It lets the Meetings page open the proposal.
        Tool(
            booked.call_off_meeting,
            label=_("Prepared to cancel a meeting"),
            privacy=Privacy.OPEN,
            card=CardKind("meeting", _("Cancel a meeting"), "meeting_cancel"),
        ),
    ],
    actions=[actions.book_meeting, actions.move_meeting, actions.cancel_meeting],
    feature=Feature.MEETINGS,
)
