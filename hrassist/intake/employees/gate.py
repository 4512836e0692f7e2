"""Why a file that can be read should still wait for HR. Commands, uploads and the sync all pass through here.

The reasons name people but no pay, because the sync stores them.
"""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from typing import Any

from django.utils.translation import gettext as _

from hrassist.employees.models import Column, Employee
from hrassist.employees.status_words import MARKED
from hrassist.errors import Held
from hrassist.intake.employees.plan import Change, Plan
from hrassist.intake.employees.report import field_label, some

LEFT = Employee.State.LEFT
# Going from one day a week to five is the largest ordinary change. A lost digit or a month for a year is larger.
LARGEST_PAY_FACTOR = 5
_WATCHED = ("pay", "manager", "email", "position", "unit", "location", "status", "hire_date")


class HeldPlan(Held):
    def __init__(self, plan: Plan) -> None:
        super().__init__(plan.file, plan.holds)
        self.plan = plan


def most_leavers(headcount: int) -> int:
    """How many may go, or return, with one file before HR is asked: a tenth, but always 2 and never over 50."""
    return min(50, max(2, headcount // 10))


def reasons(plan: Plan) -> list[str]:
    checks = (_identities, _addresses, _movements, _lost_values, _pay, _balances, _renames)
    return [reason for check in checks for reason in check(plan)]


def _identities(plan: Plan) -> Iterator[str]:
    if plan.changed_hands:
        pairs = (
            _("%(id)s from %(old)s to %(new)s") % {"id": key, "old": plan.name(former), "new": plan.name(key)}
            for key, former in plan.changed_hands.items()
        )
        yield _(
            "Ids pass to another person: %s. Accepting makes each a new person, without the earlier holder’s sign-in,"
            " conversations or requests, and keeps the earlier holder as a leaver."
        ) % some(pairs)
    if plan.unnamed:
        yield _(
            "The email and the hire date both change, and the file has no names to show that it is the same person: %s."
        ) % some(map(plan.person, plan.unnamed))
    if plan.new_ids:
        pairs = (
            _("%(name)s from %(old)s to %(new)s") % {"name": plan.name(new), "old": old, "new": new}
            for old, new in plan.new_ids.items()
        )
        yield _("People get another id: %s. Accepting moves their record and sign-in to it.") % some(pairs)


def _addresses(plan: Plan) -> Iterator[str]:
    """Reasons to hold a file for its changes of email, which password resets and single sign-on go by."""
    if not (changes := [change for change in _staying(plan) if change.changes("email")]):
        return
    before = {change.employee_id: change.old("email") for change in plan.updated}
    owners = defaultdict(list)
    for key, state in plan.states.items():
        if state.values["state"] != LEFT and (address := before.get(key, state.values["email"])):
            owners[address.casefold()].append(key)
    taking = [
        change.employee_id
        for change in changes
        if len(found := owners.get(change.new("email").casefold(), [])) == 1 and found != [change.employee_id]
    ]
    if taking:
        yield _("People get a colleague’s work email, which can open their account: %s.") % some(
            map(plan.person, taking)
        )


def _movements(plan: Plan) -> Iterator[str]:
    limit = most_leavers(plan.headcount)
    if len(leavers := plan.movements.leavers) > limit:
        values = {"count": len(leavers), "headcount": plan.headcount, "who": some(map(plan.person, leavers))}
        yield _("This file would remove %(count)d of %(headcount)d people: %(who)s.") % values
    returning = plan.returning
    if len(returning) > limit:
        values = {"count": len(returning), "who": some(plan.person(change.employee_id) for change in returning)}
        yield _("This file would bring back %(count)d leavers, as an old export would: %(who)s.") % values
    elif marked := [change.employee_id for change in returning if change.old("activity") == MARKED]:
        yield _("People whom HR marked as left would get their access back: %s.") % some(map(plan.person, marked))


def _lost_values(plan: Plan) -> Iterator[str]:
    staying = list(_staying(plan))
    for key in (*_WATCHED, *(column.key for column in plan.columns if column.kind == Column.Kind.LEAVE)):
        lost = [
            change for change in staying if _is_filled(key, change.old(key)) and not _is_filled(key, change.new(key))
        ]
        if _is_most(plan, key, lost):
            yield _("“%(field)s” would be emptied for most people: %(who)s.") % _about(plan, key, lost)
    for source in plan.mapping:
        key = "manager" if source.target.startswith("manager") else source.target
        if source.is_guess and key in _WATCHED:
            replaced = [change for change in staying if change.old(key) and change.new(key) and change.changes(key)]
            if _is_most(plan, key, replaced):
                yield _(
                    "The column “%(header)s” was guessed to hold “%(field)s”, and would change it for most people:"
                    " %(who)s."
                ) % {"header": source.header, **_about(plan, key, replaced)}


def _is_most(plan: Plan, key: str, changes: list[Change]) -> bool:
    """Whether the changes reach most of the file's people who had a value.

    Two are enough only if they are most of the company's.
    """
    if len(changes) < 2:
        return False
    before = {change.employee_id: change.old(key) for change in plan.updated}
    new = {change.employee_id for change in plan.created}
    holders = Counter(
        employee_id in plan.given
        for employee_id, state in plan.states.items()
        if employee_id not in new
        and state.values["state"] != LEFT
        and _is_filled(key, before.get(employee_id, state.get(key)))
    )
    return 2 * len(changes) > (holders[True] if len(changes) > 2 else holders.total())


def _is_filled(key: str, value: Any) -> bool:
    return bool(value) if key in _WATCHED else value is not None


def _about(plan: Plan, key: str, changes: list[Change]) -> dict[str, str]:
    return {"field": field_label(plan, key), "who": some(plan.person(change.employee_id) for change in changes)}


def _pay(plan: Plan) -> Iterator[str]:
    if odd := [change.employee_id for change in _staying(plan) if _is_odd_pay(change)]:
        yield _("Pay changes more than fivefold, or keeps its amount for another period: %s.") % some(
            map(plan.person, odd)
        )


def _is_odd_pay(change: Change) -> bool:
    old, new = change.old("pay"), change.new("pay")
    if not (old and new) or (change.old("pay_currency") and change.changes("pay_currency")):
        return False
    if change.old("pay_period") and change.new("pay_period") and change.changes("pay_period"):
        return bool(old == new)
    return bool(max(old, new) > LARGEST_PAY_FACTOR * min(old, new))


def _balances(plan: Plan) -> Iterator[str]:
    for column in plan.other_units:
        changed = sum(change.changes(column.key) for change in plan.updated)
        if 2 * changed < sum(bool(state.get(column.key)) for state in plan.states.values()):
            values = {"name": column.label, "unit": column.get_unit_display()}
            yield _("“%(name)s” is now in %(unit)s, but most of its amounts are the same as before.") % values
    for new, stored in plan.balance_questions:
        yield _(
            "Is the new balance “%(new)s” the same as %(stored)s, which this file lacks? Accepting adds it as a"
            " separate balance, and the other stays."
        ) % {"new": new.label, "stored": _(" or ").join(f"“{column.label}”" for column in stored)}


def _renames(plan: Plan) -> Iterator[str]:
    for rename in () if plan.decisions.keep_audiences else plan.renames:
        yield _(
            "The %(field)s “%(old)s” becomes “%(new)s”, so these would reach nobody there: %(what)s. Accepting carries"
            " them over to the new name."
        ) % {"field": rename.field, "old": rename.old, "new": rename.new, "what": some(rename.affected.values())}


def _staying(plan: Plan) -> Iterable[Change]:
    """The changes to people who are not leavers.

    HR systems often clear a leaver's values, which is no cause to hold.
    """
    return (change for change in plan.updated if change.new("state") != LEFT)
