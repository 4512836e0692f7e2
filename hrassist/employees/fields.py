"""The fields that can be asked about in this company, and how closely each is held."""

from dataclasses import dataclass, replace
from enum import StrEnum

from hrassist.employees.access import Level
from hrassist.employees.models import Column
from hrassist.system import generations


class Kind(StrEnum):
    TEXT = "text"
    NUMBER = "number"
    DATE = "date"
    LEAVE = "leave"
    MONEY = "money"
    PERSON = "person"
    TENURE = "tenure"


@dataclass(frozen=True)
class Field:
    key: str
    label: str
    kind: Kind
    level: Level
    unit: str = ""
    # What the company's own file calls it.
    header: str = ""
    is_company_column: bool = False

    @property
    def is_numeric(self) -> bool:
        return self.kind in (Kind.NUMBER, Kind.LEAVE, Kind.MONEY, Kind.TENURE)


STANDARD = (
    Field("name", "name", Kind.TEXT, Level.DIRECTORY),
    Field("employee_id", "employee id", Kind.TEXT, Level.DIRECTORY),
    Field("email", "work email", Kind.TEXT, Level.DIRECTORY),
    Field("position", "position", Kind.TEXT, Level.DIRECTORY),
    Field("unit", "unit", Kind.TEXT, Level.DIRECTORY),
    Field("location", "location", Kind.TEXT, Level.DIRECTORY),
    Field("time_zone", "time zone", Kind.TEXT, Level.DIRECTORY),
    Field("manager", "manager", Kind.PERSON, Level.DIRECTORY),
    Field("status", "employment status", Kind.TEXT, Level.TEAM),
    Field("hire_date", "hire date", Kind.DATE, Level.TEAM),
    Field("confirmation_date", "confirmation date", Kind.DATE, Level.TEAM),
    Field("tenure", "length of service", Kind.TENURE, Level.TEAM, unit="years"),
    # A grade gives away a pay band.
    Field("grade", "grade", Kind.TEXT, Level.PRIVATE),
    Field("pay", "pay", Kind.MONEY, Level.PRIVATE),
)


def _load() -> dict[str, Field]:
    found = {field.key: field for field in STANDARD}
    for column in Column.objects.filter(is_withheld=False).order_by("pk"):
        if column.kind == Column.Kind.STANDARD:
            if column.key in found:
                found[column.key] = replace(found[column.key], header=column.label)
        elif column.kind == Column.Kind.LEAVE:
            label = f"{column.label} balance"
            found[column.key] = Field(column.key, label, Kind.LEAVE, Level.TEAM, column.unit, column.label)
        else:
            kind = Kind(column.kind)
            found[column.key] = Field(column.key, column.label, kind, Level.PRIVATE, column.unit, column.label, True)
    return found


fields = generations.Cached(_load, generations.EMPLOYEES)
