"""A plan as lines of text."""

from collections.abc import Iterator
from decimal import Decimal
from typing import Any

from hrassist.employees.importing.mapping import LEAVE, OWN, SKIP, Source
from hrassist.employees.importing.plan import Plan
from hrassist.tables.cells import quoted
from hrassist.tables.numbers import plain

SHOWN = 50


def summary(plan: Plan) -> str:
    return f"{len(plan.created):,} created, {len(plan.updated):,} updated, {len(plan.unchanged):,} unchanged"


def preview(plan: Plan) -> Iterator[str]:
    yield "Columns:"
    yield from (f"  {quoted(source.header)} → {_destination(source)}" for source in plan.mapping)
    for verb, changes in (("Create", plan.created), ("Update", plan.updated)):
        for change in changes[:SHOWN]:
            details = (
                f"{key} {_shown(old)} → {_shown(new)}" if change.before else f"{key} {_shown(new)}"
                for key, (old, new) in change.differences().items()
            )
            yield f"{verb} {change.employee_id}: {', '.join(details)}"
        if len(changes) > SHOWN:
            yield f"{verb} {len(changes) - SHOWN:,} more."


def warnings(plan: Plan, *, link_logins: bool) -> Iterator[str]:
    outcome = "is linked to that record" if link_logins else "can be linked to that record with --link-logins"
    logins = [f"The login {user.username} has the email of {key}, and {outcome}." for key, user in plan.logins.items()]
    for lines in (plan.notices, plan.unlinked_managers, logins):
        yield from lines[:SHOWN]
        if len(lines) > SHOWN:
            yield f"… and {len(lines) - SHOWN:,} more."


def _destination(source: Source) -> str:
    names = {LEAVE: f"{source.label} balance", OWN: "company column", SKIP: "left out"}
    return names.get(source.target, source.target) + (f" ({source.unit})" if source.unit else "")


def _shown(value: Any) -> str:
    if value in (None, ""):
        return "(empty)"
    return plain(value) if isinstance(value, Decimal) else quoted(value) if isinstance(value, str) else str(value)
