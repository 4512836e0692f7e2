"""A plan as lines of text."""

from collections.abc import Iterable, Iterator
from decimal import Decimal
from typing import Any

from django.utils.text import capfirst
from django.utils.translation import gettext as _

from hrassist.employees.models import Column, Employee
from hrassist.employees.status_words import MISSING
from hrassist.files.tables.cells import quoted
from hrassist.files.tables.headers import humanised
from hrassist.files.tables.numbers import plain
from hrassist.intake.employees.mapping import LEAVE, OWN, SKIP, Source
from hrassist.intake.employees.plan import FIELDS, LEFT, Plan

SHOWN = 50
NAMED = 10


def summary(plan: Plan) -> str:
    return f"{len(plan.created):,} created, {len(plan.updated):,} updated, {len(plan.unchanged):,} unchanged"


def some(items: Iterable[str], most: int = NAMED) -> str:
    """The first few, and how many more there are."""
    listed = list(items)
    more = _(" and %s more") % f"{len(listed) - most:,}" if len(listed) > most else ""
    return ", ".join(listed[:most]) + more


def overview(plan: Plan) -> list[tuple[str, str]]:
    """What the file does in HR's words, as headings and names. It holds no pay, because the sync stores it."""
    leaving = [key for key, why in plan.movements.leavers.items() if why != MISSING]
    staying = [change for change in plan.updated if change.new("state") != LEFT]
    paid = [change for change in staying if any(map(change.changes, ("pay", "pay_currency", "pay_period")))]
    missing = _("Missing, and so left") if plan.decisions.lists_everyone else _("Missing from the file")
    groups = [
        (_("Joining"), [change.employee_id for change in plan.created if change.new("state") != LEFT], NAMED),
        (_("Leaving"), leaving, SHOWN),
        (_("Returning"), [change.employee_id for change in plan.returning], SHOWN),
        (missing, plan.missing, SHOWN),
        (_("Listed again, but still marked as left"), plan.reappearing, SHOWN),
        (_("Pay changes"), [change.employee_id for change in paid], NAMED),
        (_("Manager changes"), [change.employee_id for change in staying if change.changes("manager")], NAMED),
    ]
    lines = [(f"{heading} ({len(ids):,})", some(map(plan.person, ids), most)) for heading, ids, most in groups if ids]
    for place in plan.emptied:
        heading = _("Nobody is left in “%s”, so these reach nobody there") % place.old
        lines.append((heading, some(place.affected.values())))
    if guessed := [f"“{each.header}” → {field_label(plan, each.target)}" for each in plan.mapping if each.is_guess]:
        lines.append((_("Guessed columns"), some(guessed)))
    return lines


def overview_lines(plan: Plan) -> list[str]:
    return [f"{heading}: {names}" for heading, names in overview(plan)]


def field_label(plan: Plan, key: str) -> str:
    if key in FIELDS:
        return str(capfirst(Employee._meta.get_field(key).verbose_name))  # type: ignore[union-attr]
    own = (column.label for column in plan.columns if column.key == key and column.kind != Column.Kind.STANDARD)
    return str(capfirst(next(own, humanised(key))))


def in_words(plan: Plan, key: str, value: Any) -> Any:
    """A stored value as HR knows it: a manager by name, and a state or a pay period by its label."""
    if value and key == "manager":
        return plan.person(value)
    choices = {"state": Employee.State, "pay_period": Employee.PayPeriod}.get(key)
    return str(choices(value).label) if value and choices else value


def preview(plan: Plan) -> Iterator[str]:
    yield "Columns:"
    yield from (f"  {quoted(source.header)} → {_destination(source)}" for source in plan.mapping)
    for verb, changes in (("Create", plan.created), ("Update", plan.updated)):
        for change in changes[:SHOWN]:
            details = []
            for key, values in change.differences().items():
                old, new = (_shown(in_words(plan, key, value)) for value in values)
                if change.before or key != "name":
                    details.append(f"{field_label(plan, key)} {f'{old} → ' if change.before else ''}{new}")
            yield f"{verb} {plan.person(change.employee_id)}{': ' if details else ''}{', '.join(details)}"
        if len(changes) > SHOWN:
            yield f"{verb} {len(changes) - SHOWN:,} more."


def warnings(plan: Plan, *, link_logins: bool) -> Iterator[str]:
    outcome = "is linked to that record" if link_logins else "can be linked to that record with --link-logins"
    logins = [
        f"The login {user.username} has the email of {plan.person(key)}, and {outcome}."
        for key, user in plan.logins.items()
    ]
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
