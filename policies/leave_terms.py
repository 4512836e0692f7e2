"""What the handbook seems to say about each kind of leave. It only fills in HR's form; nothing uses it unconfirmed."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

from hrassist.employees.linking.lexicon import groups_in
from hrassist.schedule.leave import kinds
from hrassist.schedule.leave.models import LeaveKind, NoticeRule
from hrassist.text import calendar_names, numbers, sentences, written_dates
from policies.models import Chunk, Version

# Leave that companies commonly grant without keeping a balance.
OTHER_KINDS = re.compile(
    r"\b(?:bereavement|compassionate|unpaid(?= leave| time)|parental|maternity|paternity|partner(?= leave)|adoption"
    r"|carer['’]?s(?= leave)|study(?= leave)|military(?= leave)|jury (?:service|duty)|sabbatical)\b",
    re.I,
)
_COUNT = rf"(?P<count>\d{{1,3}}(?:\.\d{{1,2}})?|{numbers.IN_WORDS})"
_AMOUNT = re.compile(rf"\b{_COUNT}(?: \(\d+\))? (?:(?:unused|working|paid|accrued) )?(?P<unit>day|hour|week)s?\b", re.I)
_PERIOD = re.compile(rf"\b{_COUNT} (?P<unit>working day|business day|day|week)s?\b", re.I)
_NUMBER = re.compile(rf"\b{_COUNT}\b", re.I)
_YEAR_STARTS = re.compile(r"\byear (?:runs|starts|begins|is from)\b", re.I)
_YEARLY = re.compile(r"\b(?:a|each|per|every) (?:\w+ )?(?:year|annum)\b", re.I)
_GRANTS = re.compile(r"\b(?:get|receive|entitled|have|earn|accrue)s?\b", re.I)
_MONTHLY = re.compile(r"\baccru\w+ (?:monthly|(?:each|every|per) month)", re.I)
_CARRIES = re.compile(r"\b(?:carr(?:y|ied|ies)|roll(?:s|ed)? ?over)", re.I)
_NEVER_CARRIES = re.compile(r"\b(?:not|cannot|never) (?:be )?(?:carr(?:y|ied)|roll)", re.I)
_EXPIRES = re.compile(r"\b(?:expires?|lapses?|(?:used|taken) by)\b", re.I)
_EXCEPTION = re.compile(r"\b(?:unless|except)\b", re.I)
_NOTICE = re.compile(r"\b(?:notice|in advance)\b", re.I)
_NOT_BOOKING = re.compile(r"\b(?:resign|terminat|dismiss|redundan|sell|sold|encash|probation)", re.I)


@dataclass(frozen=True)
class Finding:
    # A field of `LeaveKind`, and its value.
    field: str
    value: Any
    quote: str
    source: str


def passages() -> list[Chunk]:
    return list(Chunk.objects.filter(version__in=Version.objects.in_force()).select_related("version__document"))


def missing_kinds(chunks: Sequence[Chunk]) -> list[str]:
    """Names for the kinds of leave that have a section of their own, and are not on HR's list."""
    listed = " ".join(LeaveKind.objects.values_list("label", flat=True)).lower()
    found = (match[0].lower() for chunk in chunks if (match := OTHER_KINDS.search(" ".join(chunk.headings[-1:]))))
    names = [name for name in dict.fromkeys(found) if name not in listed]
    return [name if " " in name or name == "sabbatical" else f"{name} leave" for name in names]


def findings(kind: LeaveKind, chunks: Sequence[Chunk]) -> list[Finding]:
    found = []
    for chunk in chunks:
        places = [chunk.version.shown_title, *chunk.headings]
        for sentence in sentences.split(chunk.text):
            # "Unless illness prevented it" does not make a sentence about sick leave.
            subject = _EXCEPTION.split(sentence.text)[0]
            if is_about(kind, [*places, subject]) and not _NOT_BOOKING.search(f"{places[-1]} {sentence.text}"):
                source = " › ".join(dict.fromkeys(places))
                found += [Finding(*pair, sentence.text, source) for pair in _read(sentence.text, kind.unit)]
    return found


def proposed(kind: LeaveKind, found: Sequence[Finding]) -> dict[str, Any]:
    """Values by field. One on which the clauses disagree, as with entitlements by grade, is left for HR."""
    said = defaultdict(set)
    for finding in found:
        said[finding.field].add(finding.value)
    notice = sorted(said.pop("notice", ()))
    values = {field: options.pop() for field, options in said.items() if len(options) == 1}
    if start := values.pop("year_start", None):
        values["year_start_month"], values["year_start_day"] = start
    if (expiry := values.pop("carry_over_until", None)) and start and start[1] == 1:
        values["carry_over_months"] = (expiry - start[0] + 1) % 12 or None
    if notice and len({rule.over_days for rule in notice}) == len(notice):
        values["notice"] = notice
    if kind.balance_id is None:
        return {field: value for field, value in values.items() if not field.startswith("carry")}
    return values


def is_about(kind: LeaveKind, places: Sequence[str]) -> bool:
    """The nearest words that name a kind of leave say which kind a sentence is about."""
    own = OTHER_KINDS.search(kind.label)
    for text in reversed(places):
        if other := OTHER_KINDS.search(text):
            return own is not None and own[0].lower() == other[0].lower()
        if kind.label.lower() in text.lower():
            return True
        if groups := groups_in(text, "leave"):
            return groups[:1] == groups_in(kind.label, "leave")[:1]
    return kinds.is_holiday(kind) and bool(re.search(r"\b(?:leave|time off)\b", " ".join(places), re.I))


def _read(text: str, unit: str) -> Iterator[tuple[str, Any]]:
    dates = [
        found for found in written_dates.find(text) if not found.is_ambiguous and found.month in calendar_names.MONTHS
    ]
    amounts = [_value(match) for match in _AMOUNT.finditer(text) if f"{match['unit'].lower()}s" == unit]
    if _YEAR_STARTS.search(text) and dates:
        yield "year_start", (dates[0].month, dates[0].day)
    elif "calendar year" in text.lower():
        yield "year_start", (1, 1)
    if _MONTHLY.search(text):
        yield "accrual", LeaveKind.Accrual.MONTHLY.value
    if _CARRIES.search(text):
        if len(amounts) == 1 or (not amounts and _NEVER_CARRIES.search(text)):
            yield "carry_over_cap", amounts[0] if amounts else 0
        if _EXPIRES.search(text) and len(dates) == 1 and dates[0].day >= 28:
            yield "carry_over_until", dates[0].month
    elif _NOTICE.search(text):
        if rule := _notice(text):
            yield "notice", rule
    elif _YEARLY.search(text) and _GRANTS.search(text):
        yield from (("entitlement", amount) for amount in amounts)


def _notice(text: str) -> NoticeRule | None:
    """From a sentence with one period, or a table row of a length of leave and then a period."""
    length, _, period = text.rpartition(" | ")
    if len(periods := list(_PERIOD.finditer(period))) != 1:
        return None
    over = 0
    if (shortest := _NUMBER.search(length)) and not re.search(r"\b(?:up to|less than|under)\b", length, re.I):
        over = int(_value(shortest)) - (not re.search(r"\b(?:more than|over|longer)\b", length, re.I))
    if "week" in length.lower():
        return None
    unit = periods[0]["unit"].lower().replace("business", "working")
    return NoticeRule(max(over, 0), int(_value(periods[0])), f"{unit}s")


def _value(match: re.Match[str]) -> Any:
    return numbers.rounded(numbers.value_of(match["count"]), 2).normalize() + 0
