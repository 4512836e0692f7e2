"""Import one file of a source, unless it is held for HR."""

from dataclasses import dataclass, field

from django.db import transaction
from django.utils.translation import gettext as _

from hrassist.errors import Held, Refusal
from hrassist.files.tables.cells import quoted
from hrassist.intake.employees import report
from hrassist.intake.employees.gate import HeldPlan
from hrassist.intake.employees.mapping import LEAVE
from hrassist.intake.employees.plan import Decisions, Plan
from hrassist.intake.employees.services import import_employees
from hrassist.intake.expenses.services import import_expenses
from hrassist.intake.sync.models import Result, Source


@dataclass
class Applied:
    summary: str
    notices: list[str]
    leavers: dict[str, str] = field(default_factory=dict)
    listed_ids: list[str] = field(default_factory=list)
    listed_fields: list[str] = field(default_factory=list)


def apply(source: Source, data: bytes, name: str, approved: Result | None = None) -> Applied:
    """`approved` is the result that HR saw and agreed to. Whatever this raises, nothing has changed."""
    try:
        return _apply(source, data, name, accept=False)
    except Held as held:
        if isinstance(held, HeldPlan):
            _check_kind(source, held.plan)
        if not (approved and {*held.reasons} <= {*approved.holds} and leavers_of(held).keys() <= {*approved.leavers}):
            raise
    return _apply(source, data, name, accept=True)


def leavers_of(held: Held) -> dict[str, str]:
    return held.plan.movements.leavers if isinstance(held, HeldPlan) else {}


def overview_of(held: Held) -> list[str]:
    return report.overview_lines(held.plan) if isinstance(held, HeldPlan) else []


@transaction.atomic
def _apply(source: Source, data: bytes, name: str, *, accept: bool) -> Applied:
    if source.kind == Source.Kind.EXPENSES:
        added = import_expenses(data, name, actor=None, hints=source.hints, accept=accept)
        return Applied(added.summary, added.notices[: report.SHOWN])
    decisions = Decisions(lists_everyone=source.lists_everyone)
    plan = import_employees(data, name, actor=None, hints=source.hints, decisions=decisions, accept=accept)
    _check_kind(source, plan)
    notices = [*report.overview_lines(plan), *report.warnings(plan, link_logins=False)]
    fields = frozenset.intersection(*set(plan.given.values())) if plan.given else frozenset()
    return Applied(report.summary(plan), notices, plan.movements.leavers, sorted(plan.given), sorted(fields))


def _check_kind(source: Source, plan: Plan) -> None:
    if source.kind != Source.Kind.BALANCES:
        return
    if not any(column.target == LEAVE for column in plan.mapping):
        raise Refusal(_("%s has no column of leave balances.") % plan.file)
    if plan.created:
        raise Refusal(
            _("%(file)s has a balance for %(id)s, who is not an employee; import the employees first.")
            % {"file": plan.file, "id": quoted(plan.created[0].employee_id)}
        )
