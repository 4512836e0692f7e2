"""The spending agent: imported expenses by merchant, category, person, team and period."""

from django.utils.translation import gettext_lazy as _

from agents.core.cards import CardKind
from agents.tools.base import Agent, Privacy, SkillStep, Tool
from agents.tools.spending import card
from agents.tools.spending.tool import query_spending
from hrassist.expenses.models import Expense
from hrassist.system.switches import Feature

AGENT = Agent(
    name="spending",
    privacy=Privacy.OPEN,
    persona="Adds up and compares imported expenses as far as the asker may see them. Never adds currencies together.",
    tools=[
        Tool(
            query_spending,
            label=_("Read expenses"),
            privacy=Privacy.OPEN,
            skill_step=SkillStep(_("Add up expenses")),
            card=CardKind(
                "report",
                _("Report"),
                "spend",
                "chat/report_card.html",
                amend=card.amend,
                is_above=True,
                download=card.download,
            ),
        )
    ],
    is_in_use=Expense.objects.exists,
    feature=Feature.SPENDING,
)
