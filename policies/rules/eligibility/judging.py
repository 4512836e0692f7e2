"""Applies conditions to a record. The caller has checked that the viewer may see `fields_read(rule)`."""

import re
from dataclasses import dataclass
from datetime import date, timedelta

from dateutil.relativedelta import relativedelta
from django.utils import timezone

from hrassist.employees.fields import Field, fields
from hrassist.employees.linking.lexicon import lexicon, phrase
from hrassist.employees.models import Employee
from hrassist.text import numbers
from policies.models import Rule
from policies.rules.conditions import Condition, cut_off, describe, span
from policies.rules.eligibility import grades, statuses

READS = {"service": ["hire_date"], "status": ["status", "confirmation_date"], "manager": ["position"], "other": []}
SIGNS = {"at_least": (0, 1), "above": (1,), "at_most": (-1, 0), "below": (-1,)}
YEAR = relativedelta(years=1)


@dataclass(frozen=True)
class Check:
    condition: Condition
    # None when the record cannot settle it.
    is_met: bool | None
    # What the record says, to follow "your" or a name: "grade is B". Empty when it says nothing.
    fact: str = ""
    # The day on which more service will meet it.
    met_from: date | None = None


@dataclass(frozen=True)
class Judgement:
    # None when no condition fails but some cannot be settled.
    verdict: bool | None
    checks: list[Check]

    @property
    def deciding(self) -> list[Check]:
        """The failed conditions for a no, and otherwise those that are met."""
        return [check for check in self.checks if check.is_met is (self.verdict is not False)]

    @property
    def unsettled(self) -> list[Check]:
        return [check for check in self.checks if check.is_met is None]

    @property
    def facts(self) -> list[str]:
        return list(dict.fromkeys(check.fact for check in self.deciding if check.fact))


def conditions_of(rule: Rule) -> list[Condition]:
    return [Condition.model_validate(stored) for stored in rule.conditions]


def fields_read(rule: Rule) -> list[Field]:
    conditions = conditions_of(rule)
    named = [key for item in conditions if item.field == "other" for key, _ in values_named(item.value)]
    return fields_behind([*(item.field for item in conditions), *named])


def fields_behind(subjects: list[str]) -> list[Field]:
    keys = [key for subject in subjects for key in READS.get(subject, [subject])]
    return [fields()[key] for key in dict.fromkeys(keys)] + (statuses.columns() if "status" in keys else [])


def judge(rule: Rule, employee: Employee) -> Judgement:
    every = [_check(condition, employee) for condition in conditions_of(rule)]
    named = [check for check in every if check.condition.op == "also" and check.is_met]
    choices: dict[int, list[Check]] = {}
    for place, check in enumerate(every):
        if check.condition.op != "also":
            is_waived = named and check.condition.field == "status" and _is_waived(check, named[0])
            choices.setdefault(check.condition.either or -place - 1, []).append(named[0] if is_waived else check)
    checks = list(named)
    for choice in choices.values():
        met, unsettled = ([check for check in choice if check.is_met is state] for state in (True, None))
        checks += [check for check in met[:1] or unsettled or choice if check not in checks]
    states = [check.is_met for check in checks]
    return Judgement(False if False in states else None if None in states else True, checks)


def obstacle(rule: Rule, employee: Employee) -> str | None:
    """Why the rule does not apply to this person, to follow "because". None unless the record shows that."""
    judgement = judge(rule, employee)
    if judgement.verdict is not False:
        return None
    check = judgement.deciding[0]
    source = f"the policy says “{check.condition.clause}”" if check.condition.clause else ""
    return f"the record's {check.fact}, and {source or f'the condition is: {describe(check.condition)}'}"


def _is_waived(check: Check, named: Check) -> bool:
    """Whether another clause lifts this condition. One that admits probationers does not lift "full-time"."""
    is_about_hours = [bool(statuses.kinds_in(item.condition.value) & statuses.HOURS) for item in (check, named)]
    shuts_out_others = check.condition.op == "is_not" and not (
        statuses.kinds_in(check.condition.value) & statuses.kinds_in(named.condition.value)
    )
    return is_about_hours[0] == is_about_hours[1] and not shuts_out_others


def _check(condition: Condition, employee: Employee) -> Check:
    if condition.field in ("service", "hire_date"):
        return _dated(condition, employee.hire_date) if employee.hire_date else Check(condition, None)
    holds: bool | None
    if condition.field == "status":
        holds, fact = statuses.has(employee, condition.value), _status_fact(condition, employee)
    elif condition.field == "grade":
        holds, fact = _has_grade(condition, employee.grade), f"grade is {employee.grade}"
    elif condition.field == "manager":
        leads = employee.has_reports
        # A title such as Account Manager may or may not be what the clause means.
        holds = leads or (None if re.search(r"manager|supervisor|head|director", employee.position, re.I) else False)
        fact = f"position has {'' if leads else 'no '}direct reports"
    else:
        holds, fact = _belongs(condition, employee)
    return Check(condition, None) if holds is None else Check(condition, holds != (condition.op == "is_not"), fact)


def _status_fact(condition: Condition, employee: Employee) -> str:
    status, ends = statuses.written(employee), employee.confirmation_date
    if statuses.kinds_in(condition.value) == {"probation"} and not statuses.kinds_in(status) & {"probation"}:
        if ends and (ends > timezone.localdate() or "permanent" not in statuses.kinds_in(status)):
            return f"probation {'ends' if ends > timezone.localdate() else 'ended'} on {numbers.day(ends)}"
        if not statuses.kinds_in(status) and employee.hire_date:
            return f"hire date is {numbers.day(employee.hire_date)}"
    return f"employment status is {status}"


def _has_grade(condition: Condition, grade: str) -> bool | None:
    if not grade:
        return None
    if condition.op not in SIGNS:
        return grades.is_among(grade, condition.value, condition.ladder)
    difference = grades.compare(grade, condition.value, condition.ladder)
    return None if difference is None else (difference > 0) - (difference < 0) in SIGNS[condition.op]


def service_fact(hired: date) -> str:
    served = relativedelta(max(timezone.localdate(), hired), hired)
    parts = [numbers.quantity(n, unit) for n, unit in ((served.years, "years"), (served.months, "months")) if n]
    return f"hire date is {numbers.day(hired)} ({' '.join(parts) or numbers.quantity(served.days, 'days')} of service)"


def _dated(condition: Condition, hired: date) -> Check:
    today, fact = timezone.localdate(), f"hire date is {numbers.day(hired)}"

    def holds(first: date, second: date) -> bool:
        return (first > second) - (first < second) in SIGNS[condition.op]

    if condition.field == "hire_date":
        day = cut_off(condition.value, today.year)
        return Check(condition, holds(hired, day) if day else None, fact)
    length, measured = span(condition.value)
    reached, fact = hired + length, service_fact(hired)
    # Service that is counted on another day is settled only if it comes out the same on any likely one.
    days = [today] if not measured else [today if measured.startswith("by") else today - YEAR, today + YEAR]
    verdicts = {holds(day, reached) for day in days}
    if len(verdicts) > 1:
        return Check(condition, None, fact)
    is_met = verdicts.pop()
    is_coming = not is_met and condition.op in ("at_least", "above")
    return Check(condition, is_met, fact, reached + timedelta(condition.op == "above") if is_coming else None)


def values_named(text: str) -> list[tuple[str, tuple[str, ...]]]:
    """The company's units, places, titles or statuses that the words name. Empty unless they name nothing else."""
    known = lexicon().meanings
    options = [text] if phrase(text) in known else re.split(r",? (?:and|or) |, ", text)
    meanings = [
        known.get(phrase(re.sub(r"^the | (?:team|department|office)s?$", "", item, flags=re.I))) for item in options
    ]
    named = [(meaning.name, meaning.values) for meaning in meanings if meaning and meaning.kind == "value"]
    return named if len(named) == len(options) else []


def _belongs(condition: Condition, employee: Employee) -> tuple[bool | None, str]:
    if condition.field == "other":
        named = values_named(condition.value)
    else:
        named = [(key, values) for key, values in values_named(condition.value) if key == condition.field]
        if phrase(own := getattr(employee, condition.field)) in map(phrase, re.split(r" or |, ", condition.value)):
            named = [(condition.field, (own,))]
    if not named or not all(getattr(employee, key) for key, _ in named):
        return None, ""
    fitting = [key for key, values in named if getattr(employee, key) in values]
    key = fitting[0] if fitting else named[0][0]
    return bool(fitting), f"{fields()[key].label} is {getattr(employee, key)}"
