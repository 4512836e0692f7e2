"""Take back the latest employee import. Nothing that people did since is destroyed."""

from collections.abc import Iterator
from dataclasses import asdict, dataclass, field
from datetime import timedelta
from decimal import Decimal
from typing import Any

from django.db import transaction
from django.db.models import ForeignObjectRel, QuerySet
from django.utils import timezone
from django.utils.translation import gettext as _

from hrassist.access import lifecycle
from hrassist.accounts.models import RoleGrant, User
from hrassist.changes import confirming
from hrassist.employees import renaming
from hrassist.employees.models import Column, EarlierRecord, Employee, LatestImport, LeaveBalance
from hrassist.employees.status_words import MARKED, UNDONE, Meanings
from hrassist.errors import Refusal
from hrassist.intake.employees import saving
from hrassist.intake.employees.plan import FIELDS, Change, Plan, State, stored_states
from hrassist.intake.employees.report import some
from hrassist.intake.employees.sameness import former_id
from hrassist.schedule.leave import balances, reconciling
from hrassist.schedule.leave.models import LeaveRequest
from hrassist.schedule.worktime.services import find_locations
from hrassist.system import generations
from hrassist.system.audit.services import record

LIFETIME = timedelta(days=30)
LEFT = Employee.State.LEFT.value
_COLUMN_FIELDS = ("key", "label", "kind", "unit", "is_withheld", "other_keys")


class Overtaken(Refusal):
    def __init__(self) -> None:
        super().__init__(_("That import was already undone, or a later one has followed it."))


@dataclass
class Effect:
    """Whom an undo touches, by name and id."""

    restored: list[str]
    removed: list[str]
    # Added by the import, but they have an account or other data by now, so they stay as leavers.
    kept: list[str]
    notices: list[str] = field(default_factory=list)

    def lines(self) -> list[tuple[str, str]]:
        groups = [
            (_("Back to their earlier record"), self.restored),
            (_("Removed"), self.removed),
            (_("Kept as leavers, since they have an account or other data by now"), self.kept),
        ]
        return [(f"{heading} ({len(people):,})", some(people)) for heading, people in groups if people]


def latest() -> LatestImport | None:
    return LatestImport.objects.filter(is_undone=False, at__gt=timezone.now() - LIFETIME).first()


def was_undone(digest: str) -> bool:
    return LatestImport.objects.filter(is_undone=True, digest=digest).exists()


def forget_expired() -> None:
    LatestImport.objects.filter(at__lte=timezone.now() - LIFETIME).delete()


def keep_earlier_records(plan: Plan, digest: str, *, link_logins: bool) -> LatestImport | None:
    """Call once ids have moved and before anything else is saved. A file that changes nothing is not kept."""
    if not (plan.created or plan.updated or plan.new_ids or plan.other_units):
        return None
    LatestImport.objects.all().delete()
    earlier = {
        "columns": list(Column.objects.values(*_COLUMN_FIELDS)),
        "renames": [
            asdict(rename) | {"affected": dict.fromkeys(rename.affected, "")}
            for rename in plan.renames
            if not plan.decisions.keep_audiences
        ],
        "linked": [user.pk for user in plan.logins.values() if link_logins],
        "deducted": list(balances.bearing_on_balances().values_list("pk", "deducted", "needs_check")),
    }
    kept = LatestImport.objects.create(file=plan.file[:255], digest=digest, earlier=earlier)
    rows = Employee.objects.values_list("employee_id", "pk", "imported_at", "older_fields")
    stored: dict[str, list[Any]] = {key: rest for key, *rest in rows.iterator()}
    roles: dict[str, list[Any]] = {}
    for key, *grant in RoleGrant.objects.values_list("user__employee__employee_id", "role", "locations", "units"):
        roles.setdefault(key, []).append(grant)
    old_ids = {new: old for old, new in plan.moved_ids.items()}
    states = {key: plan.states[key] for key in old_ids} | {each.employee_id: each.before for each in plan.updated}
    saving.insert_earlier_records(
        kept,
        (
            (
                stored[key][0],
                {
                    "employee_id": old_ids.get(key, key),
                    "fields": {name: state.values[name] for name in FIELDS},
                    "manager": stored[state.values["manager"]][0] if state.values["manager"] else None,
                    "extra": state.extra,
                    "balances": state.balances,
                    "imported_at": stored[key][1],
                    "older_fields": stored[key][2],
                    "roles": roles.get(key, []) if plan.states[key].values["state"] == LEFT else [],
                },
            )
            for key, state in states.items()
            if state
        ),
    )
    return kept


def effect_of(kept: LatestImport) -> Effect:
    people = Employee.objects.filter(earlier_record__latest_import=kept).order_by("employee_id")
    in_use, groups = _in_use(_added(kept)), Effect([], [], [])
    for pk, name, key, is_new in people.values_list("pk", "name", "employee_id", "earlier_record__is_new").iterator():
        (groups.restored if not is_new else groups.kept if pk in in_use else groups.removed).append(f"{name} ({key})")
    return groups


@transaction.atomic
def undo(kept: LatestImport, *, actor: User | None) -> Effect:
    """Take back the latest import. An `actor` of None is the command line."""
    if actor is not None and not actor.is_hr:
        raise Refusal(_("Only HR can undo an import."))
    # This also makes an import wait.
    generations.advance(generations.EMPLOYEES)
    if kept != latest():
        raise Overtaken
    effect = effect_of(kept)
    earlier = dict(kept.records.filter(is_new=False).values_list("employee", "values"))
    _unlink(Employee.objects.filter(user__in=kept.earlier["linked"]), actor)
    states = _withdraw_newcomers(kept, {values["employee_id"] for values in earlier.values()}, actor)
    for rename in kept.earlier["renames"]:
        renaming.carry_over(renaming.Rename(**rename | {"old": rename["new"], "new": rename["old"]}), actor=actor)
    states |= _restore_records(earlier, actor)
    _restore_columns(kept.earlier["columns"])
    find_locations()
    # Restates requests in their balance's earlier unit, which is the unit of the amounts below.
    reconciling.after_import({}, actor=actor)
    for pk, deducted, needs_check in kept.earlier["deducted"]:
        LeaveRequest.objects.filter(pk=pk).update(deducted=Decimal(deducted), needs_check=needs_check)
    confirming.after_undo(kept.at)
    kept.records.all().delete()
    LatestImport.objects.filter(pk=kept.pk).update(is_undone=True, earlier={})
    counts = {name: len(getattr(effect, name)) for name in ("restored", "removed", "kept")}
    record("employees.import_undone", actor=actor, file=kept.file, **counts)  # type: ignore[arg-type]
    effect.notices = lifecycle.after_change(states, actor=actor)
    _restore_roles(earlier, actor)
    return effect


def _added(kept: LatestImport) -> QuerySet[Employee]:
    return Employee.objects.filter(earlier_record__latest_import=kept, earlier_record__is_new=True)


def _in_use(people: QuerySet[Employee]) -> set[int]:
    """Those who have an account, or a row that no employee import wrote."""
    used = set(people.filter(user__isnull=False, user__role_grants=None).values_list("pk", flat=True))
    for link in Employee._meta.get_fields(include_hidden=True):
        if isinstance(link, ForeignObjectRel) and link.related_model not in (Employee, LeaveBalance, EarlierRecord):
            rows = link.related_model._base_manager.filter(**{f"{link.field.name}__in": people})
            used.update(rows.values_list(link.field.name, flat=True).distinct())
    return used


def _unlink(people: QuerySet[Employee], actor: User | None) -> None:
    for person in people.select_related("user"):
        record("employees.login_unlinked", actor=actor, subject=person.user, employee_id=person.employee_id)
        Employee.objects.filter(pk=person.pk).update(user=None)


def _withdraw_newcomers(kept: LatestImport, needed_ids: set[str], actor: User | None) -> dict[str, str]:
    """Delete the records that the import added, or mark as left those in use. Returns the state of those who stay."""
    added = _added(kept)
    in_use = _in_use(added)
    # Undoing the first import must not lock out the HR team that is about to repeat it.
    _unlink(added.filter(user__role_grants__isnull=False).distinct(), actor)
    ids = dict(added.values_list("pk", "employee_id"))
    for pks in saving.batches([pk for pk in ids if pk not in in_use]):
        Employee.objects.filter(pk__in=pks).delete()
    LeaveBalance.objects.filter(employee__in=added).delete()
    added.update(state=LEFT, activity=UNDONE, extra={})
    taken = needed_ids | set(Employee.objects.values_list("employee_id", flat=True))
    saving.move_ids({ids[pk]: former_id(ids[pk], taken) for pk in in_use if ids[pk] in needed_ids}, actor=actor)
    return dict.fromkeys(added.values_list("employee_id", flat=True), LEFT)


def _restore_records(earlier: dict[int, dict[str, Any]], actor: User | None) -> dict[str, str]:
    """Put the earlier values back. Returns the states that changed."""
    ids = dict(Employee.objects.values_list("pk", "employee_id"))
    moves = {ids[pk]: values["employee_id"] for pk, values in earlier.items() if ids[pk] != values["employee_id"]}
    saving.move_ids(moves, actor=actor)
    ids |= {pk: values["employee_id"] for pk, values in earlier.items()}
    changes = list(_changes(earlier, ids))
    saving.save_records([], changes, actor=actor)
    saving.restore_freshness((pk, values["imported_at"], values["older_fields"]) for pk, values in earlier.items())
    return {change.employee_id: change.new("state") for change in changes if change.changes("state")}


def _changes(earlier: dict[int, dict[str, Any]], ids: dict[int, str]) -> Iterator[Change]:
    stored, meanings = stored_states(), Meanings()
    readers = {each.name: each.to_python for each in Employee._meta.concrete_fields}
    for pk, values in earlier.items():
        now = stored[ids[pk]]
        fields = {name: readers[name](value) for name, value in values["fields"].items()}
        if now.values["activity"] == MARKED:
            fields |= {"activity": MARKED, "state": LEFT}
        # HR may have said since what the earlier status means, and the earlier leaving date may have passed.
        today = lifecycle.today_in(fields["time_zone"])
        fields["state"] = lifecycle.decide(
            fields["state"], fields["activity"], fields["leaving_date"], fields["hire_date"], meanings, today
        )
        amounts = {key: Decimal(amount) for key, amount in values["balances"].items()}
        yield Change(ids[pk], now, State(fields | {"manager": ids.get(values["manager"])}, values["extra"], amounts))


def _restore_columns(columns: list[dict[str, Any]]) -> None:
    saving.save_columns([Column(**column) for column in columns])
    added = Column.objects.exclude(key__in=[column["key"] for column in columns])
    added.filter(balances=None, leave_requests=None).delete()


def _restore_roles(earlier: dict[int, dict[str, Any]], actor: User | None) -> None:
    """Give back the roles that the import took from its leavers."""
    for pk, values in earlier.items():
        if values["roles"] and (user := User.objects.filter(employee=pk, has_left=False).first()):
            for role, locations, units in values["roles"]:
                limit = {"locations": locations, "units": units}
                if RoleGrant.objects.get_or_create(user=user, role=role, defaults=limit)[1]:
                    record("role.granted", actor=actor, subject=user, role=role)
