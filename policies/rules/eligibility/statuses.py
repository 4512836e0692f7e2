"""Whether a record has the employment status that a clause names."""

import re

from dateutil.relativedelta import relativedelta
from django.utils import timezone

from hrassist.employees.fields import Field, Kind, fields
from hrassist.employees.linking import statuses_in
from hrassist.employees.models import Employee
from hrassist.system import generations
from hrassist.text import words

# Nobody has two statuses of one family.
CONTRACTS = frozenset({"permanent", "temporary", "contractor", "intern", "casual"})
HOURS = frozenset({"full_time", "part_time"})
OVERTIME = frozenset({"exempt", "non_exempt"})
PAY_BASIS = frozenset({"hourly", "salaried"})
FURTHER = {
    "casual": r"\bcasuals?\b",
    "temporary": r"\bproject\b",
    "contractor": r"\b(?:agency|consultants?)\b",
    "non_exempt": r"\bnon ?exempt",
    "exempt": r"(?<!non )\bexempt",
    "hourly": r"\bhourly\b",
    "salaried": r"\bsalar(?:y|ied)\b",
    "full_time": r"^full$|\bft\b",
    "part_time": r"^part$|\bpt\b",
}
STATUS_COLUMN = re.compile(
    r"\b(?:flsa|exempt|(?:employ\w+|worker|time|contract) (?:type|class\w*)|schedule)\b|part.time", re.I
)
LONGEST_PROBATION = relativedelta(months=12)


def kinds_in(text: str) -> set[str]:
    folded = words.fold(text)
    kinds = statuses_in(text) | {kind for kind, pattern in FURTHER.items() if re.search(pattern, folded)}
    # A "permanent contract" or a "fixed-term contract" makes nobody a contractor.
    return kinds - {"contractor"} if kinds & {"permanent", "temporary"} else kinds


def _kinds_in_use() -> set[str]:
    return {kind for value in Employee.objects.values_list("status", flat=True).distinct() for kind in kinds_in(value)}


kinds_in_use = generations.Cached(_kinds_in_use, generations.EMPLOYEES)


def columns() -> list[Field]:
    """The company's own columns that say more about a status, such as whether it is full-time."""
    own = [field for field in fields().values() if field.is_company_column and field.kind == Kind.TEXT]
    return [field for field in own if STATUS_COLUMN.search(field.header)]


def written(employee: Employee) -> str:
    return ", ".join(filter(None, [employee.status, *(employee.extra.get(field.key) for field in columns())]))


def has(employee: Employee, named: str) -> bool | None:
    """`named` is like "regular full-time or part-time"."""
    held, verdicts, shared = kinds_in(written(employee)), [], set[str]()
    for option in filter(
        None, re.split(r",? (?:and|or|nor) |, | ?/ ?", re.sub(r"(?<=regular),", "", named, flags=re.I))
    ):
        kinds = kinds_in(option)
        if kinds and kinds <= HOURS:
            kinds |= shared
        shared = kinds & CONTRACTS if kinds & HOURS else set()
        each = [_is(employee, kind, held) for kind in kinds] or [None]
        verdict = False if False in each else None if None in each else True
        if verdict is not None and re.match(r"non-? ?(?!exempt)\w", option, re.I) and "non_exempt" not in kinds:
            verdict = not verdict
        verdicts.append(True if words.fold(option) == words.fold(employee.status) else verdict)
    return True if True in verdicts else None if None in verdicts else False


def _is(employee: Employee, kind: str, held: set[str]) -> bool | None:
    if kind == "probation":
        return _is_on_probation(employee, held)
    if kind in held:
        return not (kind == "permanent" and "probation" in held)
    family = next((family for family in (CONTRACTS, HOURS, OVERTIME, PAY_BASIS) if kind in family), frozenset())
    if held & family:
        return False
    if family is not CONTRACTS or not held:
        return None
    if kind == "permanent":
        if "probation" in held:
            return False
        # Where temporary staff are marked as such and nobody as permanent, "Full-time" is the permanent status.
        return True if held & HOURS and kinds_in_use() & CONTRACTS and kind not in kinds_in_use() else None
    return False if kind in kinds_in_use() or "probation" in held else None


def _is_on_probation(employee: Employee, held: set[str]) -> bool | None:
    today = timezone.localdate()
    if "probation" in held:
        return True
    if employee.confirmation_date:
        return employee.confirmation_date > today
    if (held and "probation" in kinds_in_use()) or re.search(r"confirmed|regulari", employee.status, re.I):
        return False
    return False if employee.hire_date and employee.hire_date + LONGEST_PROBATION <= today else None
