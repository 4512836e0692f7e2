"""Leave that was requested here, in answers about balances."""

from decimal import Decimal

from django.db.models import Q

from agents.tools.markup import escape
from agents.tools.records import wording
from hrassist.employees.access import Viewer
from hrassist.employees.fields import Kind
from hrassist.employees.reports import Report
from hrassist.employees.selection import field_named
from hrassist.schedule.leave import balances
from hrassist.schedule.leave.models import UNSETTLED, LeaveRequest

EXPLAINED_PEOPLE = 3
LESS_APPROVED = "These balances allow for approved leave, but not for leave that is still pending."


def notes(report: Report, viewer: Viewer) -> list[str]:
    """How named people's balances follow from the imported ones. A group gets one sentence."""
    query = report.query
    used = [*query.fields, query.group_by, query.order_by, *(condition.field for condition in query.where)]
    keys = {field.key for key in used if key and (field := field_named(key)).kind == Kind.LEAVE}
    if not keys:
        return []
    is_named = wording.is_about_individuals(query) and query.measure == "list" and not query.order_by
    if not is_named or len(report.rows) > EXPLAINED_PEOPLE:
        requests = LeaveRequest.objects.visible_to(viewer).filter(UNSETTLED | Q(status=LeaveRequest.Status.PENDING))
        differs = requests.filter(employee__in=report.selection.group, leave_type__key__in=keys).exists()
        return [LESS_APPROVED] if differs else []
    booked = balances.requests_by_type([row.employee for row in report.rows])
    workings = []
    for row in report.rows:
        for field, value in zip(report.fields, row.values, strict=True):
            if isinstance(value, Decimal) and (found := booked.get((row.employee.pk, field.key))):
                balance = balances.Balance(value + sum(request.outstanding_this_year for request in found), found)
                about = [row.employee.name] * (len(report.rows) > 1) + [field.header] * (len(report.fields) > 1)
                heading = f"For {', '.join(about)}: " if about else ""
                workings.append(escape(heading + " ".join(balance.explained())))
    return list(filter(None, workings))
