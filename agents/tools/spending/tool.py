"""The spending tool."""

from typing import Any

from agents.models import Outcome
from agents.tools.base import Result, ToolContext
from agents.tools.markup import escape, join
from agents.tools.records.tool import guarded, read_of_others
from agents.tools.spending import card, wording
from hrassist.employees.access import Viewer
from hrassist.expenses import reports
from hrassist.expenses.models import Expense
from hrassist.expenses.names import names_for
from hrassist.expenses.query import SpendingQuery

NO_EXPENSES = "No expenses have been imported, so I cannot say what was spent. HR can help."
SHOWN_CATEGORIES = 15


def query_spending(context: ToolContext, query: SpendingQuery) -> Result:
    """Total, count, list, rank or compare past expenses. Not for what the policy allows."""
    if not Expense.objects.exists():
        return Result.say(Outcome.NOT_FOUND, NO_EXPENSES)
    memory = remembered(query)
    return guarded(lambda: _result(reports.run(context.viewer, query), context.viewer, memory), memory)


def remembered(query: SpendingQuery) -> dict[str, Any]:
    return {"spending": query.model_dump(mode="json", exclude_defaults=True)}


def known_categories(viewer: Viewer) -> str:
    """A sentence to follow a question back; empty if there are too many categories to name."""
    names = names_for(viewer).categories.all
    return f" The categories that you can see are {escape(join(names))}." if 1 < len(names) <= SHOWN_CATEGORIES else ""


def _result(report: reports.Report, viewer: Viewer, memory: dict[str, Any]) -> Result:
    query, reply = report.query, wording.reply(report, viewer)
    if any(not match.names for match in report.categories):
        reply += known_categories(viewer)
    named = [] if query.relations else report.selection.anchors
    ranked = [report.people[total.group] for r in report.rankings for total in r.totals] if report.people else []
    shown = list(dict.fromkeys([*ranked, *(expense.employee for expense in report.expenses), *named]))
    spoken_of = shown[:1] if query.order else shown
    return Result.say(
        Outcome.ANSWERED,
        reply,
        card=card.of(report),
        chart=wording.chart(report),
        memory={**memory, "people": [employee.employee_id for employee in spoken_of]},
        events=read_of_others(viewer, shown, report.headcount, ["spending"]),
    )
