"""The records agent: the asker's own record, the directory, and a manager's or HR's questions about a team."""

from django.utils.translation import gettext_lazy as _

from agents.core.cards import CardKind
from agents.tools.base import Agent, Privacy, SkillStep, Tool
from agents.tools.records import card, download
from agents.tools.records.tool import query_records

AGENT = Agent(
    name="records",
    label=_("Employee records"),
    privacy=Privacy.OPEN,
    persona="Reads employee records as far as the asker may see them, and can change nothing.",
    tools=[
        Tool(
            query_records,
            label=_("Read employee records"),
            privacy=Privacy.BY_FIELD,
            skill_step=SkillStep(_("Read the records")),
            card=CardKind(
                "report",
                _("Report"),
                "record",
                "chat/report_card.html",
                amend=card.amend,
                is_above=True,
                download=download.download,
            ),
        )
    ],
)
