"""An uploaded file's columns as HR sees them: what each holds, and who will see it."""

from collections.abc import Mapping
from dataclasses import dataclass

from django.utils.text import Truncator
from django.utils.translation import gettext_lazy as _
from django_stubs_ext import StrOrPromise

from hrassist.employees.access import Level
from hrassist.employees.fields import STANDARD
from hrassist.errors import Refusal
from hrassist.files.tables.delimited import read_table
from hrassist.files.tables.headers import fold
from hrassist.intake.employees import content, quota_headers
from hrassist.intake.employees import mapping as employee_mapping
from hrassist.intake.employees.mapping import LEAVE, OWN, SKIP
from hrassist.intake.expenses import mapping as expense_mapping
from hrassist.intake.imports.models import Kind

SAMPLES = 3

LABELS: dict[str, dict[str, StrOrPromise]] = {
    Kind.EMPLOYEES: {
        "employee_id": _("Employee id"),
        "name": _("Full name"),
        "first_name": _("First name"),
        "last_name": _("Last name"),
        "email": _("Work email"),
        "position": _("Position"),
        "unit": _("Unit"),
        "location": _("Location"),
        "time_zone": _("Time zone"),
        "manager": _("Manager"),
        "manager_id": _("Manager’s id"),
        "manager_email": _("Manager’s email"),
        "manager_first_name": _("Manager’s first name"),
        "manager_last_name": _("Manager’s last name"),
        "unlinked_manager": _("Manager, not linked"),
        "status": _("Employment status"),
        "activity": _("Active, on leave or left"),
        "leaving_date": _("Leaving date"),
        "hrassist_state": _("State, from an HR Assist export"),
        "state": _("State"),
        "hire_date": _("Hire date"),
        "confirmation_date": _("End of probation"),
        "grade": _("Grade"),
        "pay": _("Pay"),
        "pay_currency": _("Currency of pay"),
        "pay_period": _("Pay period"),
        LEAVE: _("Leave balance"),
        quota_headers.TYPE: _("Leave row: kind of leave"),
        quota_headers.LEFT: _("Leave row: balance"),
        quota_headers.GRANTED: _("Leave row: granted"),
        quota_headers.TAKEN: _("Leave row: taken"),
        quota_headers.UNIT: _("Leave row: days or hours"),
        quota_headers.FROM: _("Leave row: valid from"),
        quota_headers.UNTIL: _("Leave row: valid until"),
        OWN: _("Company column"),
        SKIP: _("Leave out"),
    },
    Kind.EXPENSES: {
        "employee_id": _("Employee"),
        "date": _("Date"),
        "merchant": _("Merchant"),
        "category": _("Category"),
        "amount": _("Amount"),
        "currency": _("Currency"),
        "credit": _("Amount refunded"),
        "direction": _("Debit or credit"),
        "status": _("Approved or rejected"),
        SKIP: _("Leave out"),
    },
}
AUDIENCES = {
    Level.DIRECTORY: _("Everyone"),
    Level.TEAM: _("The employee, their managers and HR"),
    Level.PRIVATE: _("The employee and HR"),
}


def label(kind: str, target: str) -> str:
    return str(LABELS[kind].get(target) or target.replace("_", " ").capitalize())


def audience(kind: str, target: str) -> str:
    if target == SKIP:
        return str(_("Nobody: not stored"))
    if kind == Kind.EXPENSES or target == LEAVE or target in quota_headers.NAMES:
        return str(AUDIENCES[Level.TEAM])
    key = "manager" if "manager" in target else "name" if target.endswith("_name") else target
    levels = {field.key: field.level for field in STANDARD}
    return str(AUDIENCES[levels.get(key, Level.PRIVATE)])


@dataclass
class FileColumn:
    number: int
    header: str
    target: str
    holds: str
    audience: str
    samples: list[str]
    sensitive: bool
    # The targets that HR may give it. None for a column that its header does not single out.
    options: list[str]


class Sheet:
    def __init__(self, kind: str, data: bytes, name: str, worksheet: str = "") -> None:
        self.kind, self.data = kind, data
        recognise = employee_mapping.recognise if kind == Kind.EMPLOYEES else expense_mapping.recognise
        self.table = read_table(data, name, recognise, worksheet)
        self._samples = self.table.samples()
        self._proposed = self._targets({})

    def columns(self, corrections: Mapping[str, str]) -> list[FileColumn]:
        targets = self._targets(corrections) if corrections else self._proposed
        folded = [fold(header) for header in self.table.headers]
        columns = []
        for number, (header, values) in enumerate(zip(self.table.headers, self._samples, strict=True)):
            if not header and not values:
                continue
            target = targets[number]
            sensitive = self._proposed[number] == SKIP and content.is_sensitive(header, values)
            named = bool(header) and folded.index(folded[number]) == number
            shown = [] if sensitive else [Truncator(v).chars(40) for v in list(dict.fromkeys(values))[:SAMPLES]]
            options = self._options(target, sensitive) if named else []
            holds, seen_by = label(self.kind, target), audience(self.kind, target)
            columns.append(FileColumn(number, header, target, holds, seen_by, shown, sensitive, options))
        return columns

    def corrections_giving(self, chosen: Mapping[int, str]) -> dict[str, str]:
        """The fewest corrections that give each column its chosen target.

        Correcting one column can promote another to the field that it vacates, so this repeats until nothing moves.
        """
        corrections: dict[str, str] = {}
        targets = self._proposed
        while moved := {
            self.table.headers[number]: target
            for number, target in chosen.items()
            if targets[number] != target and self.table.headers[number] not in corrections
        }:
            corrections |= moved
            targets = self._targets(corrections)
        return corrections

    def _options(self, current: str, sensitive: bool) -> list[str]:
        if self.kind == Kind.EXPENSES:
            return list(LABELS[Kind.EXPENSES])
        return list(dict.fromkeys([*([SKIP, OWN] if sensitive else employee_mapping.TARGETS), current]))

    def _targets(self, corrections: Mapping[str, str]) -> list[str]:
        headers = self.table.headers
        if self.kind == Kind.EMPLOYEES:
            return [source.target for source in employee_mapping.propose(self.table, corrections)[: len(headers)]]
        try:
            fields = expense_mapping.propose(self.table, corrections)
        except Refusal:
            # A required column is missing: show what is known, so that HR can name the rest.
            said = {fold(header): field for header, field in corrections.items()}
            fields = {said[fold(header)]: n for n, header in enumerate(headers) if fold(header) in said}
            for number, header in enumerate(headers):
                if fold(header) not in said and (field := expense_mapping.recognise(header)):
                    fields.setdefault(field, number)
        by_column = {number: field for field, number in fields.items()}
        return [by_column.get(number, SKIP) for number in range(len(headers))]
