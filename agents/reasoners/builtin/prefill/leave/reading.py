"""What a message about leave says beside its dates: whose leave, and which kind."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date, datetime, time
from itertools import pairwise

from django.utils import timezone

from agents.tools.phrases import mentions
from hrassist.employees.directory import directory
from hrassist.employees.linking.lexicon import groups_in
from hrassist.employees.models import Employee
from hrassist.errors import Refusal
from hrassist.schedule.leave.kinds import is_holiday
from hrassist.schedule.leave.models import LeaveKind
from hrassist.schedule.worktime.schedules import Schedule, schedules_for
from hrassist.text import negation, when, words
from hrassist.text.when import tokens

HOLIDAY = "vacation"
NOT_YOURS = "You can ask for, change or cancel leave only for yourself. They can ask me themselves."

# Kinds that a company may grant without keeping a balance. None may pass for ordinary holiday.
OTHER_KINDS = re.compile(
    r"\b(?:unpaid|without pay|parental|maternity|paternity|adoption|bereavement|compassionate|funeral|jury|sabbatical"
    r"|military|toil|in lieu|comp(?:ensatory)? (?:off|time|day)|"
    r"(?:study|volunteer\w*|mental health) (?:leave|days?))\b",
    re.I,
)
_GENERAL = frozenset(words.keys("leave time off day days"))
WHOLE_DAYS = re.compile(r"\b(?:an? )?(?:whole|full|all) days?\b", re.I)
_UNWELL = re.compile(r"\b(?:ill|unwell|flu|fever|migraine|not feeling well)\b", re.I)
_REJECTED = re.compile(r"\b(?:instead of|rather than|not(?: as)?)(?: my)? \w+(?: leave| days?)?", re.I)
_BEFORE_LEAVE = re.compile(r"book|request|apply|submit|file|log|put|add|move|extend|need|want|pls|plz|\w+(?:ing|ed)")
_ABSENCE = r"(?:leave|holidays?|vacation|pto|request|time off|days? off|off)"
_OTHER = r"(?:@|(?:my|a|our) (?:colleague|coworker|co-worker|teammate|report|assistant|manager|boss|(?:whole )?team))"
_FOR_ANOTHER = re.compile(
    rf"\bon behalf of\b|\bfor (?:{_OTHER}|everyone|someone else)(?!['’]s|\w| to\b)"
    rf"|{_OTHER}['’]s (?:\w+ )?{_ABSENCE}\b(?! balance)"
    rf"|\b(?:book|put|give|mark|sign|log|get) {_OTHER}(?!\w|['’]s| to\b)|\b(?:his|her|their) (?:\w+ )?{_ABSENCE}\b",
    re.I,
)
_ANOTHER_SPEAKS = re.compile(rf"\W*{_OTHER} (?:is|wants|needs|will|would|has)\b", re.I)
_FIRST_PERSON = re.compile(r"\b(?:i|me|myself)\b|\bmy (?:\w+ )?(?:leave|holiday|vacation|request)", re.I)
_CLAUSE_START = re.compile(r"(?<=[,.;!?])(?=\s)|(?=\s(?:because|so|as|since|and) (?:i|we|my|our|the|it)\b)", re.I)
_STATEMENT = re.compile(
    r"\W*(?:(?:because|so|as|since|and) )?"
    r"(?:(?:i|we|it|he|she|they)\b(?! (?:mean|need|want|would))"
    r"|(?:my|our|the) (?:\S+ ){1,3}(?:is|are|\w+s) (?:on|the)\b)",
    re.I,
)
_BEARS_ON_THE_DAYS = re.compile(
    rf"\b(?:{_ABSENCE}|away|out|sick|back|return\w*|work\w*|until|till|too|also|as well|except|take|like)\b"
    rf"|{negation.NOT}",
    re.I,
)
_POINTS_AT_A_DAY = re.compile(r"\b(?:(?:that|those|same|both) days?|then|(?:day|week)s? (?:before|after))\b", re.I)


@dataclass(frozen=True)
class Asker:
    employee: Employee
    schedule: Schedule

    @classmethod
    def of(cls, employee: Employee) -> "Asker":
        return cls(employee, schedules_for([employee])[employee.pk])

    @property
    def now(self) -> datetime:
        return timezone.localtime(timezone=self.schedule.zone)

    def read(self, text: str, today: date | None = None) -> when.When:
        """With `today`, as if it were that day."""
        now = datetime.combine(today, time(), self.schedule.zone) if today else self.now
        return when.read(text, now, works_on=self.schedule.works_on)


def without_dates(text: str) -> str:
    """The text without its dates, so that "3 May" is not taken for a colleague."""
    return " ".join(tokens.blanked(text, [token.span for token in tokens.scan(text)]).split())


def is_dated(text: str) -> bool:
    try:
        return bool(when.read(text, timezone.localtime()).days)
    except Refusal:
        return True


def without_background(text: str) -> str:
    """In "Monday off, my exam is on Wednesday", Wednesday is the reason and no day of leave."""
    clauses = _CLAUSE_START.split(text)
    asked = "".join(item for item in clauses if not _STATEMENT.match(item) or _BEARS_ON_THE_DAYS.search(item))
    return asked if asked != text and is_dated(asked) and not _POINTS_AT_A_DAY.search(asked) else text


def is_for_another(employee: Employee, text: str) -> bool:
    """Whether the leave is someone else's. A colleague who is named as cover or as the reason does not count."""
    text = without_dates(text)
    for mention in reversed(mentions(text)):
        if mention.kind == "person" and employee.pk not in directory().find(mention.name):
            owns = re.search(r"['’]s$", mention.text)
            text = f"{text[: mention.start]}@{owns[0] if owns else ''}{text[mention.end :]}"
    return bool(_FOR_ANOTHER.search(text) or (_ANOTHER_SPEAKS.match(text) and not _FIRST_PERSON.search(text)))


def named_kinds(text: str) -> list[LeaveKind]:
    text = _REJECTED.sub(" ", _UNWELL.sub("sick", without_dates(text)))
    fields, said = {mention.name for mention in mentions(text) if mention.kind == "field"}, set(words.keys(text))
    offered = list(LeaveKind.objects.filter(is_offered=True).select_related("balance"))
    named = [kind for kind in offered if (own := set(words.keys(kind.label)) - _GENERAL) and own <= said]
    if special := [kind for kind in named if kind.balance is None]:
        # "Unpaid holiday" is unpaid leave.
        return special
    is_sick = "sick" in groups_in(text, "leave")
    by_field = [kind for kind in offered if kind.balance and kind.balance.key in fields]
    return by_field or named or [kind for kind in offered if kind.is_sickness and is_sick]


def unknown_kind(text: str, named: Sequence[LeaveKind]) -> str:
    """The words for a kind of leave that the company does not list."""
    text = _REJECTED.sub(" ", _UNWELL.sub("sick", without_dates(text)))
    labels = " ".join(kind.label for kind in named).lower()
    if (other := OTHER_KINDS.search(text)) and other[0].lower().split()[0] not in labels and not _is_special(named):
        return other[0]
    if named:
        return ""
    if groups := [group for group in groups_in(text, "leave") if group != HOLIDAY]:
        return groups[0].replace("_", " ")
    for first, second in pairwise(mentions(text)):
        is_kind = first.kind == "unknown" and not _BEFORE_LEAVE.fullmatch(first.text.lower())
        if is_kind and second.text.lower() == "leave" and first.end + 1 == second.start:
            return first.text
    return ""


def _is_special(named: Sequence[LeaveKind]) -> bool:
    return any(not is_holiday(kind) for kind in named)
