"""Work out what a file would change, without writing anything."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass, field
from decimal import Decimal
from typing import Any

from hrassist.accounts.models import User
from hrassist.employees.models import Column, Employee, LeaveBalance
from hrassist.employees.renaming import Rename
from hrassist.employees.status_words import MISSING, REPLACED, UNDONE
from hrassist.errors import Refusal
from hrassist.files.tables.cells import quoted
from hrassist.files.tables.conventions import Hints
from hrassist.files.tables.headers import fold
from hrassist.files.tables.notices import counted
from hrassist.files.tables.table import Table
from hrassist.intake.employees import renames, sameness
from hrassist.intake.employees.columns import Layout, describe
from hrassist.intake.employees.identities import internal_ids, renumbered
from hrassist.intake.employees.mapping import Source
from hrassist.intake.employees.records import Record, RecordReader
from hrassist.intake.employees.references import People, find_cycle, loose_id
from hrassist.intake.employees.states import Movements
from hrassist.intake.employees.vocabulary import EXPORTED, MANAGER_FIELDS

TEXTS = ("name", "email", "position", "unit", "location", "time_zone", "status", "grade", "unlinked_manager")
FIELDS = (
    *TEXTS,
    "pay_currency",
    "pay_period",
    "pay",
    "hire_date",
    "confirmation_date",
    "activity",
    "leaving_date",
    "state",
)
LEFT = Employee.State.LEFT.value

_BLANK = dict.fromkeys(FIELDS, "") | dict.fromkeys(("pay", "hire_date", "confirmation_date", "manager"))
_BLANK |= {"leaving_date": None, "state": Employee.State.ACTIVE.value}


@dataclass(slots=True)
class State:
    """An employee's record. `values` has each of FIELDS, and the manager's employee id under "manager"."""

    values: dict[str, Any]
    extra: dict[str, str]
    balances: dict[str, Decimal]

    def flat(self) -> dict[str, Any]:
        return self.values | self.extra | self.balances

    def get(self, key: str) -> Any:
        """A field or a balance."""
        return self.values[key] if key in self.values else self.balances.get(key)

    def with_values(self, **values: Any) -> "State":
        return State(self.values | values, self.extra, self.balances)


@dataclass(slots=True)
class Change:
    employee_id: str
    before: State | None
    after: State

    def old(self, key: str) -> Any:
        return self.before.get(key) if self.before else None

    def new(self, key: str) -> Any:
        return self.after.get(key)

    def changes(self, key: str) -> bool:
        return bool(self.old(key) != self.new(key))

    def differences(self) -> dict[str, tuple[Any, Any]]:
        """Old and new values by field or column key."""
        old, new = self.before.flat() if self.before else _BLANK, self.after.flat()
        return {key: (old.get(key), new.get(key)) for key in old | new if old.get(key) != new.get(key)}


@dataclass(frozen=True)
class Decisions:
    """HR's answers to what a file leaves open."""

    # Whoever is missing from the file has left, and whoever went missing earlier and is in it is back.
    lists_everyone: bool = False
    # Ids that stay with their stored person although the row seems to be someone else.
    same_people: Collection[str] = ()
    # The name of a stored balance by the file's name for it.
    same_balances: Mapping[str, str] = field(default_factory=dict)
    # Whatever is meant for a renamed location, unit or status keeps the old name.
    keep_audiences: bool = False


@dataclass
class Plan:
    file: str
    mapping: list[Source]
    columns: list[Column]
    created: list[Change] = field(default_factory=list)
    updated: list[Change] = field(default_factory=list)
    unchanged: list[str] = field(default_factory=list)
    # Logins without a record, by the id of the employee who has their email. Linking them is a person's choice.
    logins: dict[str, User] = field(default_factory=dict)
    unlinked_managers: list[str] = field(default_factory=list)
    notices: list[str] = field(default_factory=list)
    movements: Movements = field(default_factory=Movements)
    decisions: Decisions = field(default_factory=Decisions)
    # Why the file waits for HR, from `gate.reasons`.
    holds: list[str] = field(default_factory=list)

    # Everything below goes by the ids that people have after the import.
    states: dict[str, State] = field(default_factory=dict)  # of everyone, afterwards
    headcount: int = 0  # beforehand
    given: dict[str, frozenset[str]] = field(default_factory=dict)  # the fields and columns that each row gives
    # For an id that passes to another person, the id under which its earlier holder is kept.
    changed_hands: dict[str, str] = field(default_factory=dict)
    unnamed: list[str] = field(default_factory=list)  # may have changed hands, but the file has no names
    new_ids: dict[str, str] = field(default_factory=dict)  # of people who keep their record, by their old id
    # Current employees whom a file of most people lacks, and those whom it has although they left by being missing.
    missing: list[str] = field(default_factory=list)
    reappearing: list[str] = field(default_factory=list)
    balance_questions: list[tuple[Column, list[Column]]] = field(default_factory=list)
    other_units: list[Column] = field(default_factory=list)  # stored balances that now come in another unit
    renames: list[Rename] = field(default_factory=list)
    emptied: list[Rename] = field(default_factory=list)  # places that were split up or merged, and so have no new name

    @property
    def moved_ids(self) -> dict[str, str]:
        return self.changed_hands | self.new_ids

    @property
    def returning(self) -> list[Change]:
        return [change for change in self.updated if change.old("state") == LEFT != change.new("state")]

    def name(self, employee_id: str) -> str:
        return str(self.states[employee_id].values["name"])

    def person(self, employee_id: str) -> str:
        return f"{self.name(employee_id)} ({employee_id})"


def make_plan(table: Table, mapping: list[Source], hints: Hints, decisions: Decisions) -> Plan:
    stored = stored_states()
    filled = {key for state in stored.values() for key in state.extra}
    layout = describe(table, mapping, hints, filled, decisions.same_balances)
    currencies = {employee_id: state.values["pay_currency"] for employee_id, state in stored.items()}
    records = _distinct(table, layout, RecordReader(table, layout, hints, currencies))
    _check_newcomers(table, layout, records, stored)
    _check_units(table, layout, records, stored)
    plan = Plan(table.name, mapping, layout.columns, decisions=decisions, given=_given(records))
    plan.headcount = sum(state.values["state"] != LEFT for state in stored.values())
    stored = _identify(plan, records, stored)
    plan.states = states = stored | {key: _merged(stored.get(key), record) for key, record in records.items()}
    for former in plan.changed_hands.values():
        _end_employment(plan, former, REPLACED)
    plan.unlinked_managers = _link_managers(table, mapping, layout, records, states)
    if status := layout.fields.get("status"):
        plan.movements.same_status_column = Column.objects.filter(key="status", label=status.label).exists()
    for employee_id, record in records.items():
        _settle(plan, record, stored.get(employee_id))
    _find_missing(plan, records, stored)
    _find_renames(plan, stored)
    plan.logins = _logins(records, states)
    plan.notices = plan.movements.notices() + [source.note for source in mapping if source.note] + table.notices
    return plan


def _given(records: dict[str, Record]) -> dict[str, frozenset[str]]:
    shared: dict[tuple[str, ...], frozenset[str]] = {}
    given = {}
    for employee_id, record in records.items():
        keys = (*record.values, *record.extra, *record.balances, *["manager"] * (record.manager is not None))
        given[employee_id] = shared.get(keys) or shared.setdefault(keys, frozenset(keys))
    return given


def _identify(plan: Plan, records: dict[str, Record], stored: dict[str, State]) -> dict[str, State]:
    """Decide who each row is. Returns the stored people under the ids that they will have."""
    people = {key: state.values for key, state in stored.items()}
    rows = {key: record.values for key, record in records.items()}
    taken = {*stored, *records}
    for key in sameness.doubtful_ids(people, rows):
        if key in plan.decisions.same_people:
            continue
        if "name" in rows[key]:
            plan.changed_hands[key] = sameness.former_id(key, taken)
            taken.add(plan.changed_hands[key])
        else:
            plan.unnamed.append(key)
    plan.new_ids = sameness.new_ids(people, rows)
    if not (moved := plan.moved_ids):
        return stored
    return {
        moved.get(key, key): state.with_values(manager=moved.get(state.values["manager"], state.values["manager"]))
        for key, state in stored.items()
    }


def _settle(plan: Plan, record: Record, before: State | None) -> None:
    key, after = record.employee_id, plan.states[record.employee_id]
    earlier = before.values if before else None
    # Being listed is enough to end these two ways of having left.
    ended = (UNDONE, MISSING) if plan.decisions.lists_everyone else (UNDONE,)
    if earlier and earlier["activity"] in ended and record.values.get("activity") != earlier["activity"]:
        earlier = earlier | {"activity": ""}
        after.values["state"] = Employee.State.ACTIVE.value
    plan.movements.settle(key, record.values, earlier, after.values)
    if before == after:
        plan.unchanged.append(key)
    else:
        (plan.updated if before else plan.created).append(Change(key, before, after))


def _end_employment(plan: Plan, employee_id: str, word: str) -> None:
    """Plan to mark as left someone who has no row in the file."""
    before = plan.states[employee_id]
    plan.states[employee_id] = after = before.with_values(state=LEFT, activity=word)
    plan.updated.append(Change(employee_id, before, after))
    if before.values["state"] != LEFT:
        plan.movements.changed[employee_id] = LEFT
        plan.movements.leavers[employee_id] = word


def _find_missing(plan: Plan, records: dict[str, Record], stored: dict[str, State]) -> None:
    absent = [key for key, state in plan.states.items() if key not in records and state.values["state"] != LEFT]
    has_names = any("name" in record.values for record in records.values())
    if not (plan.decisions.lists_everyone or (has_names and 2 * len(absent) <= plan.headcount)):
        return
    plan.missing = absent
    plan.reappearing = [key for key in records if key in stored and plan.states[key].values["activity"] == MISSING]
    for employee_id in absent if plan.decisions.lists_everyone else ():
        _end_employment(plan, employee_id, MISSING)


def _find_renames(plan: Plan, stored: dict[str, State]) -> None:
    held = {key for change in plan.updated if change.before for key in change.before.balances}
    in_file = [column for column in plan.columns if column.kind == Column.Kind.LEAVE]
    plan.balance_questions = renames.balance_questions(in_file, held)
    units = dict(Column.objects.values_list("key", "unit"))
    plan.other_units = [column for column in in_file if units.get(column.key, column.unit) != column.unit]
    before, after = ({key: state.values for key, state in states.items()} for states in (stored, plan.states))
    for rename in renames.renamed_values(before, after, [change.employee_id for change in plan.updated]):
        (plan.renames if rename.new else plan.emptied).append(rename)


def stored_states() -> dict[str, State]:
    rows = Employee.objects.values_list("employee_id", "extra", *FIELDS, "manager__employee_id")
    states = {
        employee_id: State(dict(zip((*FIELDS, "manager"), values, strict=True)), extra, {})
        for employee_id, extra, *values in rows.iterator()
    }
    balances = LeaveBalance.objects.values_list("employee__employee_id", "leave_type__key", "amount")
    for employee_id, key, amount in balances.iterator():
        if employee_id in states:
            states[employee_id].balances[key] = amount
    return states


def _distinct(table: Table, layout: Layout, reader: RecordReader) -> dict[str, Record]:
    records: dict[str, Record] = {}
    clashes: dict[str, Record] = {}
    for record in reader:
        first = records.setdefault(record.employee_id, record)
        if first is record:
            continue
        if layout.quotas:
            _add_quota(table, layout, first, record)
            continue
        if first == record:
            table.tally("Rows that repeat an earlier one, and were skipped", f"row {record.row}")
        else:
            clashes.setdefault(record.employee_id, record)
    if clashes:
        clash, *others = clashes.values()
        cause = f"{quoted(clash.employee_id)} is also in row {records[clash.employee_id].row}, with other values"
        if others:
            examples = [f"{quoted(key)} in rows {records[key].row} and {each.row}" for key, each in clashes.items()]
            cause += f". {counted('Ids that are repeated like this', examples)}"
        raise table.refusal(clash.row, _id_column(layout), cause)
    if not records and table.headers[: len(EXPORTED)] != EXPORTED:
        raise Refusal(f"{table.name} has headers but no employees.")
    return records


def _id_column(layout: Layout) -> int | None:
    return layout.fields["employee_id"].column if "employee_id" in layout.fields else None


def _add_quota(table: Table, layout: Layout, first: Record, record: Record) -> None:
    """An employee's further row in a balance report. It may leave the rest of the record empty, but not differ."""
    first.balances |= record.balances
    first.manager = first.manager if first.manager and first.manager[1] else record.manager
    for key, value in record.values.items():
        if first.values.get(key) in (None, ""):
            first.values[key] = value
        elif value not in (None, "", first.values[key]):
            column = layout.fields[key].column if key in layout.fields else _id_column(layout)
            cause = f"{quoted(record.employee_id)} has another {key.replace('_', ' ')} in row {first.row}"
            raise table.refusal(record.row, column, cause)
    if first.manager and record.manager and record.manager[1] not in ("", first.manager[1]):
        cause = f"{quoted(record.employee_id)} has another manager in row {first.row}"
        raise table.refusal(record.row, layout.fields[record.manager[0]].column, cause)


def _check_newcomers(table: Table, layout: Layout, records: dict[str, Record], stored: dict[str, State]) -> None:
    column = _id_column(layout)
    absent = {(loose_id(key), fold(state.values["name"])): key for key, state in stored.items() if key not in records}
    for employee_id, record in records.items():
        if employee_id in stored:
            continue
        if "name" not in record.values:
            cause = f'{quoted(employee_id)} is new, and no column is a name; name it with --column "HEADER=name"'
            raise table.refusal(record.row, column, cause)
        if absent and (twin := absent.get((loose_id(employee_id), fold(record.values["name"])))):
            cause = f"{quoted(employee_id)} has the name of employee {quoted(twin)}; did a spreadsheet change the id?"
            raise table.refusal(record.row, column, cause)
    names = {key: record.values["name"] for key, record in records.items() if "name" in record.values}
    if stored and (moved := renumbered(names, {key: state.values["name"] for key, state in stored.items()})):
        cause = f"{quoted(moved[0])} is stored as {quoted(moved[1])}, and most other ids differ too"
        raise table.refusal(records[moved[0]].row, column, f"{cause}; is this the HR system's internal id?")


def _check_units(table: Table, layout: Layout, records: dict[str, Record], stored: dict[str, State]) -> None:
    """A unit belongs to the column, so it can change only when every balance in it is replaced."""
    units = dict(Column.objects.values_list("key", "unit"))
    for column, leave in layout.leave_columns:
        key, unit = leave.key, leave.unit
        kept = (state for other, state in stored.items() if other not in records or key not in records[other].balances)
        if units.get(key, unit) != unit and any(key in state.balances for state in kept):
            cause = f"this is in {unit}, but employees who are not in the file have it stored in {units[key]}"
            raise table.refusal(table.header_row, column, cause)


def _merged(before: State | None, record: Record) -> State:
    before = before or State(_BLANK, {}, {})
    return State(
        before.values | record.values,
        {key: text for key, text in (before.extra | record.extra).items() if text},
        {key: amount for key, amount in (before.balances | record.balances).items() if amount is not None},
    )


def _link_managers(
    table: Table, mapping: list[Source], layout: Layout, records: dict[str, Record], states: dict[str, State]
) -> list[str]:
    """Set the manager in each state, and return a sentence for each reason why some could not be linked."""
    if not layout.fields.keys() & {*MANAGER_FIELDS, "unlinked_manager"}:
        return []
    # Someone whose id changed hands may be in the file again, under another id.
    people = People(
        (key, "", "") if state.get("activity") == REPLACED else (key, state.get("name"), state.get("email"))
        for key, state in states.items()
    )
    internal = internal_ids(table, mapping, {r.manager[1] for r in records.values() if r.manager} - {""})
    problems: dict[str, dict[str, str]] = {}
    for employee_id, record in records.items():
        if record.manager is None:
            continue
        source, text = record.manager
        found = people.find(text) if text and source != "unlinked_manager" else []
        if internal is not None and source in ("manager_id", "manager"):
            found = [internal[text]] if text in internal else []
        if found == [employee_id]:
            table.tally("People who report to themselves, which was read as no manager", quoted(employee_id))
            found, text = [], ""
        linked = len(found) == 1
        states[employee_id].values.update(
            manager=found[0] if linked else None, unlinked_manager="" if linked else text[:254].rstrip()
        )
        if text and not linked:
            kind = f"Managers who {'fit several employees' if found else 'are not employees'}, so nobody was linked"
            problems.setdefault(kind, {}).setdefault(text, f"{quoted(text)} in row {record.row}")
    if cycle := find_cycle({key: state.values["manager"] for key, state in states.items()}):
        names = [*cycle[:8], *["…"] * (len(cycle) > 8), cycle[0]]
        cause = f"the reporting line is a loop ({' → '.join(names)})"
        for record in (records[key] for key in cycle if key in records):
            if record.manager:
                raise table.refusal(record.row, layout.fields[record.manager[0]].column, cause)
        raise Refusal(f"Among the stored employees, {cause}; include one of them in {table.name} to correct it.")
    return [f"{counted(kind, examples.values())}." for kind, examples in problems.items()]


def _logins(records: dict[str, Record], states: dict[str, State]) -> dict[str, User]:
    free: dict[str, list[User]] = {}
    for user in User.objects.filter(employee__isnull=True):
        for address in {user.email.casefold(), user.username.casefold()} - {""}:
            free.setdefault(address, []).append(user)
    owners: dict[int, list[tuple[str, User]]] = {}
    for employee_id, state in states.items():
        if len(users := free.get(state.values["email"].casefold(), [])) == 1:
            owners.setdefault(users[0].pk, []).append((employee_id, users[0]))
    offers = dict(pairs[0] for pairs in owners.values() if len(pairs) == 1 and pairs[0][0] in records)
    signed_up = Employee.objects.filter(user__isnull=False).values_list("employee_id", flat=True) if offers else []
    return {employee_id: offers[employee_id] for employee_id in offers.keys() - set(signed_up)}
