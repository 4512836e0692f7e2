"""The meetings agent: finds times with colleagues, and books, lists, moves and cancels meetings."""

from django.utils.translation import gettext_lazy as _

from agents.tools.base import Agent, Intent, Privacy, Tool, examples
from agents.tools.meetings import actions, next_action
from agents.tools.meetings.tools import find_meeting_times, my_meetings
from hrassist.system.switches import Feature

AGENT = Agent(
    name="meetings",
    privacy=Privacy.OPEN,
    persona="Proposes meeting times, and lists, moves or cancels the asker's meetings. The employee confirms.",
    tools=[
        Tool(find_meeting_times, label=_("Looked for meeting times"), privacy=Privacy.OPEN, hidden=("earlier",)),
        Tool(my_meetings, label=_("Read the employee’s meetings"), privacy=Privacy.OPEN, hidden=("meeting", "earlier")),
    ],
    intents=[
        Intent(
            "meeting",
            "a request about a meeting",
            examples("meeting"),
            next_action.arrange,
            fallbacks=("policy", "own_record", "people"),
            evidence=next_action.evidence,
            continues=next_action.continues,
        )
    ],
    actions=[actions.book_meeting, actions.move_meeting, actions.cancel_meeting],
    feature=Feature.MEETINGS,
)
