"""Import one file of a source, unless it would remove many people."""

from collections.abc import Collection
from dataclasses import dataclass, field

from django.db import transaction
from django.utils.translation import gettext as _

from hrassist.employees import lifecycle
from hrassist.employees.importing import report
from hrassist.employees.importing.mapping import LEAVE
from hrassist.employees.importing.plan import Plan
from hrassist.employees.importing.services import import_employees
from hrassist.employees.status_words import MISSING
from hrassist.errors import Refusal
from hrassist.expenses.services import import_expenses
from hrassist.sync.models import Source
from hrassist.tables.cells import quoted


@dataclass
class Applied:
    summary: str
    notices: list[str]
    leavers: dict[str, str] = field(default_factory=dict)
    listed_ids: list[str] = field(default_factory=list)


class TooManyLeavers(Exception):
    def __init__(self, leavers: dict[str, str], headcount: int) -> None:
        super().__init__(
            _("This file would remove %(count)d of %(headcount)d people, so nothing was changed.")
            % {"count": len(leavers), "headcount": headcount}
        )
        self.leavers = leavers


def most_leavers(headcount: int) -> int:
    """How many may go with one file before HR is asked: a tenth, but always 2 and never over 50."""
    return min(50, max(2, headcount // 10))


@transaction.atomic
def apply(source: Source, data: bytes, name: str, approved: Collection[str] = ()) -> Applied:
    """`approved` are the ids of those whom HR has agreed to remove. Whatever this raises, nothing has changed."""
    if source.kind == Source.Kind.EXPENSES:
        added = import_expenses(data, name, actor=None, hints=source.hints)
        return Applied(f"{added.added:,} added, {added.known:,} already stored", added.notices[: report.SHOWN])
    headcount = lifecycle.current().count()
    plan = import_employees(data, name, actor=None, hints=source.hints)
    if source.kind == Source.Kind.BALANCES:
        _check_balances(plan)
    listed = {*plan.unchanged, *(change.employee_id for change in plan.created + plan.updated)}
    missing = lifecycle.missing_from(listed) if source.lists_everyone else []
    leavers = plan.movements.leavers | dict.fromkeys(missing, MISSING)
    if len(leavers) > most_leavers(headcount) and leavers.keys() - approved:
        raise TooManyLeavers(leavers, headcount)
    notices = list(report.warnings(plan, link_logins=False))
    if source.lists_everyone:
        notices += lifecycle.apply_full_list(listed, actor=None)
    summary = report.summary(plan) + f", {len(missing):,} missing and so left" * bool(missing)
    return Applied(summary, list(dict.fromkeys(notices)), leavers, sorted(listed))


def _check_balances(plan: Plan) -> None:
    if not any(column.target == LEAVE for column in plan.mapping):
        raise Refusal(_("%s has no column of leave balances.") % plan.file)
    if plan.created:
        raise Refusal(
            _("%(file)s has a balance for %(id)s, who is not an employee; import the employees first.")
            % {"file": plan.file, "id": quoted(plan.created[0].employee_id)}
        )
