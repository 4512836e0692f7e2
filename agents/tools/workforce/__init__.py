"""The agent for HR's reports."""

from django.utils.translation import gettext_lazy as _

from agents.core.cards import CardKind
from agents.tools.base import Agent, SkillStep, Tool
from agents.tools.workforce import tool
from hrassist.system import switches

AGENT = Agent(
    name="workforce",
    label=_("HR reports"),
    persona="Reports joiners, leavers, turnover, past headcount, probations and contracts ending, and leave's value.",
    tools=[
        Tool(
            tool.query_workforce,
            label=_("Ran one of HR’s reports"),
            skill_step=SkillStep(_("Run one of HR’s reports")),
            card=CardKind(
                "report",
                _("Report"),
                "hr_report",
                "chat/report_card.html",
                amend=tool.amend,
                is_above=True,
                download=tool.download,
            ),
        )
    ],
    feature=switches.declare(
        "hr_reports",
        _("HR reports"),
        _("Joiners, leavers, turnover, headcount on a date, probations and contracts ending, and the value of leave."),
    ),
)
