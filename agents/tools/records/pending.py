"""Changes of details that the records do not hold yet, in answers about one's own record."""

from agents.tools.markup import escape
from hrassist.changes import details
from hrassist.changes.models import Change
from hrassist.employees.access import Viewer
from hrassist.employees.reports import Report


def notes(report: Report, viewer: Viewer) -> list[str]:
    shown = {field.key for field in report.fields if field.is_company_column}
    if not shown or [row.employee for row in report.rows] != [viewer.employee]:
        return []
    keys = [key for key, detail in details.known().items() if details.columns_of(detail) & shown]
    pending = Change.objects.pending().filter(employee=viewer.employee, detail__in=keys)
    return [f"Your change of “{escape(change.label)}”: {change.get_status_display()}." for change in pending]
