"""Who is active, on leave or gone. Every change of state ends with the accounts following it."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping
from datetime import date
from zoneinfo import ZoneInfo, ZoneInfoNotFoundError

from django.db import transaction
from django.db.models import Count, F, QuerySet
from django.utils import timezone
from django.utils.translation import gettext as _

from hrassist.access.logins import leaving
from hrassist.access.logins.services import may_manage
from hrassist.accounts.models import User
from hrassist.employees.models import Employee, StatusWord
from hrassist.employees.status_words import MARKED, MISSING, OWN_WORDS, Meanings, key_of
from hrassist.errors import Refusal
from hrassist.system import generations
from hrassist.system.audit.services import record

State = Employee.State

_BATCH = 900  # below the oldest SQLite's limit on variables in a query
_AUDITED_IDS = 1000


def today_in(time_zone: str) -> date:
    """The date in a record's time zone, or else in the company's."""
    try:
        return timezone.localdate(timezone=ZoneInfo(time_zone)) if time_zone else timezone.localdate()
    except (ZoneInfoNotFoundError, ValueError, OSError):
        return timezone.localdate()


def has_left_by(today: date, leaving_date: date | None, hire_date: date | None) -> bool:
    """Whether the last working day is over. A leaving date before the hire date belongs to an earlier employment."""
    return leaving_date is not None and leaving_date < today and not (hire_date and hire_date > leaving_date)


def decide(
    previous: str, word: str, leaving_date: date | None, hire_date: date | None, meanings: Meanings, today: date
) -> str:
    if word in OWN_WORDS or has_left_by(today, leaving_date, hire_date):
        return State.LEFT.value
    if meanings[word] == State.LEFT and leaving_date and leaving_date >= today:
        # HR systems set the word when notice is given. The date says when it takes effect.
        return State.ACTIVE.value if previous == State.LEFT else previous
    return meanings[word] or previous


def current() -> QuerySet[Employee]:
    return Employee.objects.exclude(state=State.LEFT)


def after_change(states: Mapping[str, str], *, actor: User | None) -> list[str]:
    """Call in the transaction that stored these new states, by employee id. Returns notices for HR."""
    if states:
        counts = Counter(states.values())
        record(
            "employees.states_changed",
            actor=actor,
            **{state: counts[state] for state in State.values},  # type: ignore[arg-type]
            employee_ids=list(states)[:_AUDITED_IDS],
        )
    notices = leaving.follow_records(actor=actor)
    if State.LEFT in states.values() and (stranded := current().filter(manager__state=State.LEFT).count()):
        notices.append(
            _("People who report to someone who has left: %d. No manager sees their records until a file names one.")
            % stranded
        )
    return notices


@transaction.atomic
def set_meaning(word: StatusWord, state: str, *, actor: User) -> list[str]:
    """Map a status word, and apply it to everyone who has it. Returns notices for HR."""
    if not actor.is_hr:
        raise Refusal(_("Only HR can say what a status means."))
    if state not in State.values:
        raise Refusal(_("Choose active, on leave or left."))
    generations.advance(generations.EMPLOYEES)
    old, word.state = word.state, state
    word.save(update_fields=["state"])
    record("employees.status_mapped", actor=actor, subject=word, old=old, new=str(State(state).label))
    return _decide_again(holders_of(word), actor)


def holders_of(word: StatusWord) -> QuerySet[Employee]:
    spellings = Employee.objects.values_list("activity", flat=True).distinct()
    return Employee.objects.filter(activity__in=[each for each in spellings if key_of(each) == word.key])


def unclear_words() -> QuerySet[StatusWord]:
    """The words that wait for HR and that someone still has."""
    waiting = StatusWord.objects.filter(state="")
    return waiting.filter(key__in=list(holder_counts())) if waiting.exists() else waiting


def holder_counts() -> Counter[str]:
    counts: Counter[str] = Counter()
    for spelling, count in Employee.objects.values_list("activity").annotate(Count("pk")):
        counts[key_of(spelling)] += count
    return counts


def apply_leaving_dates() -> None:
    """End the access of those whose last day is over."""
    due = current().filter(leaving_date__lte=timezone.localdate()).exclude(hire_date__gt=F("leaving_date"))
    if _new_states(due):
        with transaction.atomic():
            generations.advance(generations.EMPLOYEES)
            _decide_again(due, None)
    elif leaving.leavers_with_access().exists():
        leaving.follow_records(actor=None)


@transaction.atomic
def mark_as_left(employee: Employee, *, actor: User) -> list[str]:
    """End someone's access ahead of the HR system. Returns notices for HR."""
    if employee.user_id == actor.pk:
        raise Refusal(_("You cannot mark yourself as left."))
    if actor.is_hr and employee.user and not may_manage(actor, employee.user):
        raise Refusal(_("Only an administrator can mark an administrator, confidential HR or an auditor as left."))
    return _mark(current().filter(pk=employee.pk), State.LEFT.value, MARKED, actor)


@transaction.atomic
def mark_as_back(employee: Employee, *, actor: User) -> list[str]:
    """Make active again someone who was marked as left, by hand or for being missing from a file."""
    marked = Employee.objects.filter(pk=employee.pk, activity__in=(MARKED, MISSING))
    if marked.exists() and has_left_by(today_in(employee.time_zone), employee.leaving_date, employee.hire_date):
        raise Refusal(_("The leaving date of %s has passed; import a file that changes it.") % employee.name)
    return _mark(marked, State.ACTIVE.value, "", actor)


def _mark(employees: QuerySet[Employee], state: str, word: str, actor: User) -> list[str]:
    if not actor.is_hr:
        raise Refusal(_("Only HR for the whole company can say who has left."))
    generations.advance(generations.EMPLOYEES)
    states = dict.fromkeys(employees.values_list("employee_id", flat=True), state)
    _store(states, activity=word)
    return after_change(states, actor=actor)


def _decide_again(employees: QuerySet[Employee], actor: User | None) -> list[str]:
    states = _new_states(employees)
    _store(states)
    return after_change(states, actor=actor)


def _new_states(employees: QuerySet[Employee]) -> dict[str, str]:
    rows = list(employees.values_list("employee_id", "state", "activity", "leaving_date", "hire_date", "time_zone"))
    meanings = Meanings()
    return {
        key: state
        for key, previous, word, leaving_date, hire_date, zone in rows
        if (state := decide(previous, word, leaving_date, hire_date, meanings, today_in(zone))) != previous
    }


def _store(states: Mapping[str, str], **values: str) -> None:
    by_state = defaultdict(list)
    for key, state in states.items():
        by_state[state].append(key)
    for state, keys in by_state.items():
        for employees in _in_batches(keys):
            employees.update(state=state, **values)


def _in_batches(employee_ids: Iterable[str]) -> Iterator[QuerySet[Employee]]:
    keys = list(employee_ids)
    for start in range(0, len(keys), _BATCH):
        yield Employee.objects.filter(employee_id__in=keys[start : start + _BATCH])
