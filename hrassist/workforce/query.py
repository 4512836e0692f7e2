"""The typed query for HR's reports."""

from datetime import date
from typing import Annotated, Literal

from pydantic import AfterValidator, Field

from hrassist.employees.query import Subject, Text

ReportKind = Literal["joiners", "leavers", "turnover", "headcount_on", "probations", "contracts", "leave_value"]
Grouping = Literal["unit", "location", "position", "status", "grade", "month", "quarter", "year"]

MONTHS_IN = {"month": 1, "quarter": 3, "year": 12}
LOOKING_AHEAD = ("probations", "contracts")
EARLIEST, LATEST = date(1900, 1, 1), date(2199, 12, 31)

Day = Annotated[date, AfterValidator(lambda day: min(max(day, EARLIEST), LATEST))]


class WorkforceQuery(Subject):
    kind: ReportKind
    first: Day | None = None
    last: Day | None = Field(None, description="Also the day of a headcount.")
    group_by: Grouping | None = None
    column: Text | None = Field(None, description="The field with contract end dates, or the balance to value.")
