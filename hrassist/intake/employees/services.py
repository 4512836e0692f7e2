"""Preview and apply an employee file."""

import hashlib
from collections import Counter
from collections.abc import Mapping
from decimal import Decimal
from uuid import uuid4

from django.db import transaction

from hrassist.access import lifecycle
from hrassist.access.privacy import returning
from hrassist.accounts.models import User
from hrassist.changes import confirming
from hrassist.employees import freshness, renaming
from hrassist.employees.models import Employee
from hrassist.errors import Refusal
from hrassist.files.tables.conventions import Hints
from hrassist.files.tables.delimited import read_table
from hrassist.intake.employees import gate, mapping, saving, undo
from hrassist.intake.employees.plan import Decisions, Plan, make_plan
from hrassist.intake.imports import remembered
from hrassist.models import Generation
from hrassist.schedule.leave import reconciling
from hrassist.schedule.worktime.services import find_locations
from hrassist.system import generations
from hrassist.system.audit.services import record

_AUDITED_IDS = 1000


def import_employees(
    data: bytes,
    name: str,
    *,
    actor: User | None,
    hints: Hints | None = None,
    corrections: Mapping[str, str] | None = None,
    decisions: Decisions | None = None,
    accept: bool = False,
    link_logins: bool = False,
    dry_run: bool = False,
    recall: bool = True,
) -> Plan:
    """Create and update employees, all or nothing. An `actor` of None is the command line or a scheduled job."""
    if actor is not None and not actor.is_hr:
        raise Refusal("Only HR can import employees.")
    table = read_table(data, name, mapping.recognise, hints.sheet if hints else "")
    if recall:
        corrections, hints = remembered.completed("employees", table, corrections, hints)
    sources = mapping.propose(table, corrections)

    def checked_plan() -> Plan:
        plan = make_plan(table, sources, hints or Hints(), decisions or Decisions())
        plan.holds = gate.reasons(plan)
        if plan.holds and not (accept or dry_run):
            raise gate.HeldPlan(plan)
        return plan

    # Planned before the transaction, because on SQLite a transaction stops every other write.
    generation = Generation.objects.filter(subject=generations.EMPLOYEES).values_list("mark", flat=True)
    planned_at = generation.first()
    plan = checked_plan()
    if dry_run:
        return _with_returners(plan)
    with transaction.atomic():
        # Locks a row, so that a second import waits here and then plans again, against this one's result.
        current, is_first = Generation.objects.select_for_update().get_or_create(
            subject=generations.EMPLOYEES, defaults={"mark": uuid4()}
        )
        generations.advance(generations.EMPLOYEES)
        if planned_at != (None if is_first else current.mark):
            plan = checked_plan()
        _apply(plan, hashlib.sha256(data).hexdigest(), actor, link_logins)
        if recall and hints:
            remembered.remember_values("employees", table, hints.values, actor=actor)
    return _with_returners(plan)


def _with_returners(plan: Plan) -> Plan:
    plan.notices[:0] = returning.notices((new.employee_id, new.after.values["email"]) for new in plan.created)
    return plan


def _apply(plan: Plan, digest: str, actor: User | None, link_logins: bool) -> None:
    saving.move_ids(plan.moved_ids, actor=actor)
    kept = undo.keep_earlier_records(plan, digest, link_logins=link_logins)
    saving.save_columns(plan.columns)
    pks = saving.save_records(plan.created, plan.updated, actor=actor)
    freshness.confirm(plan.given)
    if kept:
        saving.insert_earlier_records(kept, ((pks[change.employee_id], None) for change in plan.created))
    for rename in () if plan.decisions.keep_audiences else plan.renames:
        renaming.carry_over(rename, actor=actor)
    find_locations()
    for employee_id, user in plan.logins.items() if link_logins else ():
        # Either may have been linked since the plan was made.
        is_free = not Employee.objects.filter(user=user).exists()
        if is_free and Employee.objects.filter(pk=pks[employee_id], user=None).update(user=user):
            record("employees.login_linked", actor=actor, subject=user, employee_id=employee_id)
    record(
        "employees.imported",
        actor=actor,
        file=plan.file,
        created=len(plan.created),
        updated=len(plan.updated),
        unchanged=len(plan.unchanged),
        changed_fields=Counter(key for change in plan.updated for key in change.differences()),
        updated_ids=[change.employee_id for change in plan.updated[:_AUDITED_IDS]],
        was_held=bool(plan.holds),
    )
    plan.movements.save_words()
    plan.notices[:0] = lifecycle.after_change(plan.movements.changed, actor=actor)
    plan.notices[:0] = reconciling.after_import(_changed_balances(plan), actor=actor)
    earlier = {change.employee_id: change.before.extra for change in plan.updated if change.before}
    plan.notices[:0] = confirming.after_import(plan.given, earlier, actor=actor)


def _changed_balances(plan: Plan) -> dict[tuple[str, str], tuple[Decimal | None, Decimal]]:
    return {
        (change.employee_id, key): (old, new)
        for change in plan.updated
        for key, new in change.after.balances.items()
        if change.before and (old := change.before.balances.get(key)) != new
    }
