"""Reads the plain ways to describe people: "regular staff in grade 5 or above with two years' service"."""

import re
from collections.abc import Callable

from hrassist.text import calendar_names, numbers, words, written_dates
from policies.rules.conditions import Condition, Operator

PEOPLE = (
    r"(?:employees?|staff(?: members?)?|workers?|personnel|people|colleagues?|associates?|team members?"
    r"|anyone|everyone|you)"
)
_KIND = (
    r"(?:probation(?:ary|ers?)|permanent|regular|confirmed|ongoing|temporary|seasonal|fixed[- ]term|contractors?"
    r"|freelancers?|interns?|trainees?|apprentices?|(?:part|full)[- ]time(?:rs?)?|casuals?|(?:non-?)?exempt|salaried)"
)
STATUS = re.compile(rf"(?<![\w-]){_KIND}(?:(?:,? and |,? or |, ){_KIND})*(?![\w-]| (?:leave|pay|hour|work\b))", re.I)
_PROBATION = r"(?:the |their |your )?(?:probation(?:ary period)?|(?:introductory|trial) period)\b"
PROBATION = re.compile(rf"\b(?:(?P<past>after|past|passed|completed)|on|during) {_PROBATION}", re.I)
LENGTH = rf"\b(?P<count>\d{{1,3}}|{numbers.IN_WORDS})(?: \(\d+\))? (?P<unit>day|week|month|year)s?\b['’]?s?"
SERVICE = re.compile(
    rf"(?:\b(?P<side>at least|more than|less than|under) )?{LENGTH}"
    r"(?: (?:of )?(?:continuous )?(?:service|employment|tenure|seniority)\b| with us| here|(?=,| you$))",
    re.I,
)
_CODE = r"(?-i:[A-Z]{0,3}\d{1,2}|[A-Z])\b"
GRADE = re.compile(
    rf"\b(?:grade|band|level)s? (?P<codes>{_CODE}(?:(?:,? and |,? or | to |, ){_CODE})*)"
    r"(?: (?:and|or) (?P<side>above|higher|below|lower))?",
    re.I,
)
HIRED = re.compile(
    r"\b(?:hired|joined) (?P<side>(?:on or )?(?:before|after)) "
    rf"(?P<day>(?:\d\d? {calendar_names.MONTH}|{calendar_names.MONTH} \d\d?),? \d{{4}})",
    re.I,
)
PLACE = re.compile(r"\b(?:based (?:in|at)|(?P<outside>outside)(?: the)?) (?P<name>[A-Z]\w+(?: [A-Z]\w+)*)(?: unit)?")
SIDES: dict[str, Operator] = {
    **dict.fromkeys(("at least", "on or after", "above", "higher"), "at_least"),
    **dict.fromkeys(("on or before", "below", "lower"), "at_most"),
    **dict.fromkeys(("more than", "after"), "above"),
    **dict.fromkeys(("less than", "under", "before"), "below"),
}
# What is left of a description once a NUL stands for each of its conditions.
_LINKED = r"(?:(?:all|every|only|after|once|you|who|(?:and )?have|has|having|completed|rendered|with|in|at|are|were) )*"
DESCRIPTION = re.compile(
    rf"(?:{_LINKED}\0,? )*(?:all |every |only |an? )?(?:(?P<sort>[\w-]+) )??(?:{PEOPLE} )?(?:{_LINKED}\0 )*"
    r"(?:who (?:are )?(?P<who>(?:(?!\bor\b)[^\0,])+) )?(?:only )?",
    re.I,
)


def _side(match: re.Match[str], otherwise: Operator = "is") -> Operator:
    return SIDES.get((match["side"] or "").lower(), otherwise)


def _service(match: re.Match[str]) -> Condition:
    length = numbers.quantity(numbers.value_of(match["count"]), f"{match['unit'].lower()}s")
    return Condition(field="service", op=_side(match, "at_least"), value=length)


def _grade(match: re.Match[str]) -> Condition | None:
    is_clear = not match["side"] or " " not in match["codes"]
    return Condition(field="grade", op=_side(match), value=match["codes"]) if is_clear else None


def _hired(match: re.Match[str]) -> Condition | None:
    for written in written_dates.find(match["day"]):
        for month, day in written.readings():
            return Condition(field="hire_date", op=_side(match), value=f"{written.year:04}-{month:02}-{day:02}")
    return None


READERS: dict[re.Pattern[str], Callable[[re.Match[str]], Condition | None]] = {
    PROBATION: lambda match: Condition(field="status", op="is_not" if match["past"] else "is", value="probation"),
    STATUS: lambda match: Condition(field="status", value=match[0]),
    SERVICE: _service,
    GRADE: _grade,
    HIRED: _hired,
    PLACE: lambda match: Condition(field="other", op="is_not" if match["outside"] else "is", value=match["name"]),
}


def people(text: str) -> list[Condition] | None:
    """All that the people described have in common, which is nothing for "employees". None if it is not understood."""
    found: dict[int, Condition] = {}
    for pattern, reader in READERS.items():
        for match in pattern.finditer(text):
            if condition := reader(match):
                found[match.start()] = condition
                text = text[: match.start()] + "\0" * len(match[0]) + text[match.end() :]
    rest = DESCRIPTION.fullmatch(re.sub("\0+", "\0", text).strip() + " ")
    if not rest or not rest[0].strip() or (rest["sort"] or "").lower() in words.FUNCTION_WORDS:
        return None
    # Words that no record can settle stay as conditions, so that nothing is assumed.
    unsettled = [Condition(field="other", value=said) for said in rest.groups() if said]
    return None if unsettled and not found else [found[start] for start in sorted(found)] + unsettled
