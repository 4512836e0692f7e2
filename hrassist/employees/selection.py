"""Turns a query's subject into a queryset, or says why the viewer cannot have it."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from datetime import date
from decimal import Decimal, InvalidOperation
from typing import Any

from dateutil.relativedelta import relativedelta
from django.conf import settings
from django.db.models import Case, CharField, F, FloatField, OuterRef, Q, Subquery, Value, When
from django.db.models.expressions import RawSQL
from django.db.models.fields.json import KeyTextTransform
from django.db.models.functions import Cast, Coalesce, NullIf, Round
from django.utils import timezone
from django.utils.module_loading import import_string

from hrassist.accounts.limits import Limit
from hrassist.employees.access import Level, Viewer, below, formerly_below
from hrassist.employees.directory import directory
from hrassist.employees.fields import Field, Kind, fields
from hrassist.employees.linking.lexicon import lexicon, phrase
from hrassist.employees.models import Employee, EmployeeQuerySet, LeaveBalance
from hrassist.employees.pay import is_pay
from hrassist.employees.query import ME, Condition, Relation, Subject
from hrassist.errors import Refusal
from hrassist.system import switches

LOOKUPS = {"is": "exact", "is_not": "exact", "above": "gt", "at_least": "gte", "below": "lt", "at_most": "lte"}
# Longer service is an earlier hire date.
MIRRORED = {"gt": "lt", "gte": "lte", "lt": "gt", "lte": "gte", "exact": "exact"}


class NotPermitted(Exception):
    def __init__(self, level: Level, label: str, limit: Limit | None = None) -> None:
        self.level, self.label, self.limit = level, label, limit


class NotOnRecord(Exception):
    """The message says what the records do not hold."""


class Ambiguous(Exception):
    def __init__(self, reference: str, pks: list[int]) -> None:
        self.reference, self.pks = reference, pks


@dataclass
class Selection:
    # Those whom `people` named, and those left out by name.
    anchors: list[Employee]
    excluded: list[Employee]
    # Before and after the conditions on data that not everyone may see.
    group: EmployeeQuerySet
    employees: EmployeeQuerySet
    # Set when the group was cut down to the people whom the viewer's HR role covers. The answer has to say so.
    limit: Limit | None = None


def select(viewer: Viewer, subject: Subject, *, reading: Iterable[tuple[Level, str]] = ()) -> Selection:
    """The subject's employees, provided that the viewer may see everything filtered on or read, for all of them.

    The decision rests on directory data alone, so a refusal gives nothing away either.
    """
    conditions = [(field_named(condition.field), condition) for condition in subject.where]
    needs = [*reading, *((field.level, field.label) for field, _ in conditions), (Level.DIRECTORY, "name")]
    if any(is_pay(field) and (field.level, field.label) in needs for field in fields().values()):
        switches.require(switches.Feature.PAY)
    for field, condition in conditions:
        _respell(field, condition)
    anchors = [person(viewer, reference) for reference in subject.people]
    excluded = [person(viewer, reference) for reference in subject.exclude]
    group = Employee.objects.visible_to(viewer, Level.DIRECTORY)
    if anchors:
        group = group.filter(_related(anchors, subject))
    elif subject.relations:
        raise Refusal("`relations` needs someone in `people` to start from.")
    group = group.exclude(pk__in=[employee.pk for employee in excluded])
    group = _narrow(group, [pair for pair in conditions if pair[0].level == Level.DIRECTORY])
    if subject.heads_only:
        group = group.exclude(manager__in=group.values("pk"))

    level, label = max(needs, key=lambda need: need[0])
    is_fishing = level == Level.PRIVATE and not anchors and not viewer.is_reviewer
    limit = None
    if viewer.limit and not anchors and group.exclude(viewer.may_see(level)).exists():
        covered = group.filter(viewer.looks_after())
        if covered.exists():
            group, limit = covered, viewer.limit
    # Walking a large team is the slow part, so it is not walked again to prove that it lies within itself.
    is_own_team = anchors == [viewer.employee] and subject.relations == ["all_reports"] and level == Level.TEAM
    if not (is_own_team and viewer.user.is_active):
        if is_fishing or group.exclude(viewer.may_see(level)).exists():
            raise NotPermitted(level, label, viewer.limit)
        group = group.visible_to(viewer, level)
    held = [pair for pair in conditions if pair[0].level > Level.DIRECTORY]
    return Selection(anchors, excluded, group, _narrow(group, held), limit)


def leavers(viewer: Viewer, subject: Subject, selection: Selection) -> EmployeeQuerySet:
    """Those who would be in the selection had they not left, as far as the viewer may see their spending."""
    gone = Employee.objects.filter(state=Employee.State.LEFT)
    if subject.heads_only or (selection.anchors and not subject.relations) or not gone.exists():
        return gone.none()
    if selection.anchors:
        gone = gone.filter(_related(selection.anchors, subject, formerly_below))
    conditions = [(field_named(condition.field), condition) for condition in subject.where]
    level = max([Level.TEAM, *(field.level for field, _ in conditions)])
    if selection.limit:
        gone = gone.filter(viewer.looks_after())
    elif not viewer.is_hr:
        gone = gone.filter(
            viewer.may_see(level) | viewer.former_team() if level == Level.TEAM else viewer.may_see(level)
        )
    return _narrow(gone, conditions)


def _respell(field: Field, condition: Condition) -> None:
    """Puts the company's own values for a reasoner's guesses at them, so that "finance" does not just match nobody."""
    if field.key not in ("unit", "location", "position", "status") or condition.op not in ("is", "is_not"):
        return
    known = lexicon()
    values: list[str] = []
    for value in condition.values:
        exact = [name for name in known.values[field.key] if name.casefold() == value.casefold()]
        meaning = known.meanings.get(phrase(value))
        near = meaning.values if meaning and meaning.name == field.key else ()
        # Which statuses are in use is not everyone's to know, so an unknown one just matches nobody.
        if not exact and not near and field.level == Level.DIRECTORY:
            listed = ", ".join(known.values[field.key][:30])
            raise Refusal(f"No {field.label} has that name. The names on record include: {listed or 'none'}.")
        values += exact or near or [value]
    condition.values = list(dict.fromkeys(values))[:200]


def field_named(key: str) -> Field:
    known = fields()
    if key not in known:
        raise Refusal(f"There is no such field. The fields are: {', '.join(known)}.")
    return known[key]


def person(viewer: Viewer, reference: str) -> Employee:
    if reference.lower() == ME:
        if viewer.employee is None:
            raise NotOnRecord("Your account is not linked to an employee record.")
        return viewer.employee
    pks = directory().find(reference)
    if len(pks) > 1:
        raise Ambiguous(reference, pks)
    if found := Employee.objects.filter(pk__in=pks).first():
        return found
    raise NotOnRecord("I found nobody of that name in the directory.")


def expression(field: Field) -> Any:
    """The field's value as the database compares it; null when it is missing."""
    if field.kind == Kind.LEAVE:
        # Rounded to what is stored, since SQLite subtracts decimals as floating-point numbers.
        return Round(imported_balance(field) - import_string(settings.LEAVE_OUTSTANDING)(field.key), 5)
    if field.kind == Kind.TENURE:
        return F("hire_date")
    if field.is_company_column:
        text = Cast(KeyTextTransform(field.key, "extra"), CharField())
        return Cast(text, FloatField()) if field.kind == Kind.NUMBER else text
    if field.kind == Kind.PERSON:
        name = Coalesce("manager__name", NullIf("unlinked_manager", Value("")))
        return Case(When(manager__state=Employee.State.LEFT, then=None), default=name)
    return NullIf(field.key, Value("")) if field.kind == Kind.TEXT else F(field.key)


def imported_balance(field: Field) -> Subquery:
    """A subquery for the balance as it was imported, without the leave that was approved here since."""
    return Subquery(LeaveBalance.objects.filter(employee=OuterRef("pk"), leave_type__key=field.key).values("amount"))


def managers_above(employee: Employee) -> list[Employee]:
    line = [employee]
    while (manager := line[-1].manager) and manager not in line:
        line.append(manager)
    return line[1:]


def _related(anchors: list[Employee], subject: Subject, team: Callable[[int], RawSQL] = below) -> Q:
    """The condition on those whom the subject's relations lead to.

    `team` finds those under a manager in the last step.
    """
    current = named = Q(pk__in=[employee.pk for employee in anchors])
    for step, relation in enumerate(subject.relations, 1):
        starts = list(Employee.objects.filter(current)[:101])
        if len(starts) > 100:
            raise Refusal("That follows the reporting lines of more than 100 people; narrow it down.")
        current = Q(pk__in=[])
        for start in starts:
            current |= _follow(start, relation, team if step == len(subject.relations) else below)
    return current | named if subject.include_self else current


def _follow(employee: Employee, relation: Relation, team: Callable[[int], RawSQL]) -> Q:
    if relation == "direct_reports":
        return Q(manager=employee)
    if relation == "all_reports":
        return Q(pk__in=team(employee.pk))
    if employee.manager and employee.manager.state == Employee.State.LEFT:
        raise NotOnRecord(f"The manager on the record of {employee.name} has left, and no other is named yet.")
    if employee.manager_id is None:
        if employee.unlinked_manager:
            raise NotOnRecord(
                f"The record of {employee.name} names {employee.unlinked_manager} as manager, but that does not match"
                " exactly one employee, so I cannot follow the line further."
            )
        raise NotOnRecord(f"The record of {employee.name} names no manager.")
    if relation == "peers":
        return Q(manager=employee.manager_id) & ~Q(pk=employee.pk)
    return Q(pk__in=[above.pk for above in managers_above(employee)] if relation == "chain" else [employee.manager_id])


def _narrow(employees: EmployeeQuerySet, conditions: list[tuple[Field, Condition]]) -> EmployeeQuerySet:
    for field, condition in conditions:
        if field.key in ("unit", "location") and condition.op == "is" and condition.values:
            # `_respell` has given every stored spelling, so the index can be used.
            employees = employees.filter(**{f"{field.key}__in": condition.values})
            continue
        alias = f"condition_{len(employees.query.annotations)}"
        employees = employees.alias(**{alias: expression(field)})
        if condition.op in ("empty", "not_empty"):
            employees = employees.filter(**{f"{alias}__isnull": condition.op == "empty"})
            continue
        if not condition.values:
            raise Refusal(f"The condition on {field.key} needs a value.")
        matches = Q()
        for value in condition.values:
            lookup, operand = _comparison(field, condition, value)
            matches |= Q(**{f"{alias}__{lookup}": operand})
        employees = employees.filter(~matches if condition.op == "is_not" else matches)
    return employees


def _comparison(field: Field, condition: Condition, value: str) -> tuple[str, Any]:
    is_text = field.kind in (Kind.TEXT, Kind.PERSON)
    if is_text and condition.op in ("is", "is_not", "contains"):
        return "icontains" if condition.op == "contains" else "iexact", value
    if condition.op == "contains" or is_text:
        raise Refusal(f"“{condition.op}” does not apply to {field.key}.")
    lookup = LOOKUPS[condition.op]
    try:
        if field.kind == Kind.DATE:
            day = date.fromisoformat(value)
            return lookup, day.isoformat() if field.is_company_column else day
        number = Decimal(value.replace(",", ""))
        if not abs(number) < 10**11:
            raise InvalidOperation
        if field.kind == Kind.TENURE:
            return MIRRORED[lookup], timezone.localdate() - relativedelta(months=round(number * 12))
        return lookup, float(number) if field.is_company_column else number
    except (ValueError, InvalidOperation, OverflowError):
        wanted = "a date as YYYY-MM-DD" if field.kind == Kind.DATE else "a number"
        raise Refusal(f"The condition on {field.key} needs {wanted}.") from None
