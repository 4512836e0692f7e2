"""Who is active, on leave or gone. Every change of state ends with the accounts following it."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from datetime import date

from django.db import transaction
from django.db.models import Count, F, QuerySet
from django.utils import timezone
from django.utils.translation import gettext as _

from hrassist import generations
from hrassist.accounts import leaving
from hrassist.accounts.models import User
from hrassist.audit.services import record
from hrassist.employees.models import Employee, StatusWord
from hrassist.employees.status_words import MISSING, Meanings, key_of
from hrassist.errors import Refusal

State = Employee.State

_BATCH = 900  # below the oldest SQLite's limit on variables in a query
_AUDITED_IDS = 1000


def has_left_by(today: date, leaving_date: date | None, hire_date: date | None) -> bool:
    """A leaving date before the hire date belongs to an earlier employment."""
    return leaving_date is not None and leaving_date <= today and not (hire_date and hire_date > leaving_date)


def decide(
    previous: str, word: str, leaving_date: date | None, hire_date: date | None, meanings: Meanings, today: date
) -> str:
    if word == MISSING or has_left_by(today, leaving_date, hire_date):
        return State.LEFT.value
    if meanings[word] == State.LEFT and leaving_date and leaving_date > today:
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
    """End the access of those whose day has come, and of a leaver who is no longer the last administrator."""
    due = current().filter(leaving_date__lte=timezone.localdate()).exclude(hire_date__gt=F("leaving_date"))
    if due.exists():
        with transaction.atomic():
            generations.advance(generations.EMPLOYEES)
            _decide_again(due, None)
    elif leaving.leavers_with_access().exists():
        leaving.follow_records(actor=None)


def missing_from(listed: Collection[str]) -> list[str]:
    return [key for key in current().values_list("employee_id", flat=True).iterator() if key not in listed]


def apply_full_list(listed: Collection[str], *, actor: User | None) -> list[str]:
    """After importing a file that lists everyone: the missing have left, and those missed earlier are back."""
    today, meanings = timezone.localdate(), Meanings()
    missed = Employee.objects.filter(activity=MISSING).values_list("employee_id", "leaving_date", "hire_date")
    back = {
        key: decide(State.ACTIVE.value, "", leaving_date, hire_date, meanings, today)
        for key, leaving_date, hire_date in missed
        if key in listed
    }
    gone = dict.fromkeys(missing_from(listed), State.LEFT.value)
    _store(back, activity="")
    _store(gone, activity=MISSING)
    return after_change({key: state for key, state in back.items() if state != State.LEFT} | gone, actor=actor)


def mark_fresh(employee_ids: Sequence[str]) -> None:
    """A new file confirmed these records as they are."""
    now = timezone.now()
    for employees in _in_batches(employee_ids):
        employees.update(imported_at=now)


def _decide_again(employees: QuerySet[Employee], actor: User | None) -> list[str]:
    today, meanings = timezone.localdate(), Meanings()
    rows = employees.values_list("employee_id", "state", "activity", "leaving_date", "hire_date")
    states = {
        key: state
        for key, previous, word, leaving_date, hire_date in rows
        if (state := decide(previous, word, leaving_date, hire_date, meanings, today)) != previous
    }
    _store(states)
    return after_change(states, actor=actor)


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
