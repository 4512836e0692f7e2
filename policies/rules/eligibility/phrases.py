"""Reads the phrases that describe people: "regular staff in grade 5 or above with two years' service".

Words of such a phrase that have no place become a condition of their own, so that nothing is assumed.
"""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass

from hrassist.text import calendar_names, numbers, words, written_dates
from policies.rules.conditions import Condition, Operator

PEOPLE = (
    r"(?:employees?|staff(?: members?)?|workers?|colleagues?|associates?|personnel|team members?|people|persons?"
    r"|anyone|everyone|those|individuals?|hires?|joiners?|starters?|applicants?|you|they)"
)
_KIND = (
    r"(?:non-?)?(?:probation(?:ary|ers?)|introductory|permanent|regular|confirmed|ongoing|temporary|temps?|seasonal"
    r"|fixed[- ]term|contract(?:ors?|ual)|contract(?= (?:staff|employee|worker))|freelancers?|interns?|trainees?"
    r"|apprentices?|(?:part|full)[- ]?time(?:rs?)?|(?:part|full)-(?= (?:and|or) )|casuals?|project[- ]based|exempt"
    r"|agency(?= (?:staff|worker))|consultants|hourly(?= (?:staff|employee|worker))|salaried)(?!\w)"
)
STATUS = re.compile(
    rf"\b{_KIND}(?:(?: {PEOPLE})?(?:,? (?:and|or|nor) |, | ?/ ?| )(?:an? |independent )?{_KIND})*"
    r"(?! (?:leave|pay|salary|hours|working|rate|basis|disab|holiday|work\b|wage))",
    re.I,
)
_PROBATION = (
    r"(?:(?:the|their|your|an?|his or her|his/her|initial|[\w]+[- ](?:day|month)) )*"
    r"(?:probation(?:ary)?(?: period)?|(?:introductory|trial|orientation) period)"
)
PAST_PROBATION = re.compile(
    r"\b(?:(?:after|following|past|post|(?:success\w+ )?(?:pass\w*|complet\w+|finish\w*|clear\w*)(?: of)?|end of)[ -]"
    rf"{_PROBATION}|(?:once|when|after) {_PROBATION} (?:ends|has ended|is (?:over|complete\w*|passed))"
    r"|(?:up)?on (?:regulari[sz]ation|confirmation)|(?:after|from|following) (?:the date of |their |your )?"
    r"(?:regulari[sz]ation|confirmation)|(?:once|are|been) (?:regulari[sz]ed|confirmed(?! employee)))\b",
    re.I,
)
ON_PROBATION = re.compile(rf"\b(?:on|during|in|under|serving|within) {_PROBATION}\b", re.I)

_LESS = r"less than|fewer than|under|below|within|first"
_MORE = r"more than|over|above|in excess of"
_NUMBER = rf"(?:\d{{1,3}}(?:\.\d)?|an?|{numbers.IN_WORDS})"
PERIOD = re.compile(
    rf"\b(?:(?P<floor>at least|(?:a )?minimum(?: of)?|not? (?:less|fewer) than) |(?P<less>{_LESS}) |(?P<more>{_MORE}) "
    rf"|(?P<most>up to|not? more than) )?(?:(?P<low>{_NUMBER}) ?(?:to|-|–|and) ?(?=\d|\w+ (?:year|month)))?"
    rf"(?P<count>{_NUMBER}|(?<=first)\b)(?: ?\(\d+\))?\+?(?: or more)?[ -](?:(?:full|complete\w*|continuous|consecutive"
    r"|calendar) )*(?P<unit>day|week|month|year)s?\b['’]?s?(?: or (?:more|longer))?"
    r"(?P<service> (?:of )?(?:(?:continuous|unbroken|completed|active|qualifying|company|satisfactory|their|your) )*"
    r"(?:service|employment|tenure)| (?:with|in|at) (?:us|the (?:company|organi[sz]ation|firm|business))"
    r"| (?:from|after|of) (?:the |their |your )?(?:date of )?(?:hire|joining|start)(?: date)?"
    r"| (?:waiting|qualifying) period)?(?: or more)?(?: with (?:us|the \w+|(?-i:[A-Z])\w+))?"
    r"(?P<when> (?:by|as of|as at|as on) [^,.;]{3,80}?(?= to qualify| to be|[,.;]|$| (?:are|is|and|may|will) ))?",
    re.I,
)
SERVED = re.compile(
    r"(?:\b(?:employed|worked|served|been (?:with|here|at))(?: (?!for\b)\w+| for (?:us|the \w+|(?-i:[A-Z])\w+)){0,3}"
    r"(?: for)?|\b(?:service|tenure|employment)(?: period)?(?: of| is)?:?|(?:eligible|qualify)\b.* after"
    r"|^\W*after(?: completing)?|\b(?:completed|completing|completion of|rendered)) $",
    re.I,
)
NOT_SERVICE = re.compile(
    r" ?(?:(?:a|per|each) |(?:in|during|within) (?:the|their|your|a)|of |before|prior|notice|in (?:advance|role|grade))"
)
_CODE = r"(?-i:(?:[A-Z]{1,3}-?)?\d{1,2}[A-Za-z]?|[IVX]{1,4}|[A-Z])(?![\w%]|[.,]\d)"
_LABEL = r"(?:(?:job|pay|salary) )?(?:grade|band|level|rank|tier)s?:?"
_NAME = r"(?-i:[A-Z][a-z]+(?: [A-Z][a-z]+){0,2})"
_UPWARD = r"(?: level| grade)?,? (?:and|or|&) (?:above|higher|over|up(?:wards?)?)\b| upwards?\b|\+"
_DOWNWARD = r" (?:and|or|&) (?:below|lower|under)\b"
GRADE = re.compile(
    rf"\b(?:(?P<side>above|below|under|at least|up to|at or above|at or below) )?"
    rf"(?:{_LABEL} |(?=(?-i:[A-Z]{{1,2}}\d{{1,2}})\b))"
    rf"(?P<codes>{_CODE}(?:(?:,? (?:and|or|to|through) |, | ?[-–/] ?)(?:{_LABEL} )?{_CODE})*)"
    rf"(?:(?P<up>{_UPWARD})|(?P<down>{_DOWNWARD}))?",
    re.I,
)
NAMED_GRADE = re.compile(
    rf"\b(?:{_LABEL} (?:of )?)?(?P<codes>{_NAME})(?: {_LABEL})?(?:(?P<up>{_UPWARD})|(?P<down>{_DOWNWARD}))(?P<side>)",
    re.I,
)
SIDES: dict[str, Operator] = {
    **dict.fromkeys(("at least", "at or above", "on or after", "since", "from"), "at_least"),
    **dict.fromkeys(("up to", "at or below", "on or before", "by"), "at_most"),
    **dict.fromkeys(("above", "after"), "above"),
    **dict.fromkeys(("below", "under", "before", "prior to"), "below"),
}
_MONTH, _DAY = calendar_names.MONTH, rf"\d\d?{written_dates.ORDINAL_ENDING}?"
HIRED = re.compile(
    r"\b(?:hired?|join\w*|start\w*|employed|commenc\w+)(?: (?:us|the company|employment|work|date))? "
    r"(?P<side>on or (?:before|after)|before|after|prior to|by|since|from) "
    rf"(?P<day>(?:{_DAY} (?:of )?{_MONTH}|{_MONTH} {_DAY}\b)(?:,? \d{{4}})?|\d{{4}}-\d\d-\d\d)"
    r"(?: (?:of|in) (?:the|that) (?:\w+ )?year)?",
    re.I,
)
MANAGERS = re.compile(
    r"(?:^|(?<=only )|(?<=all )|(?<=and )|(?<=or )|(?<=, ))(?:(?:line|people) )?(?:managers|supervisors)\b"
    r"|\bwith direct reports|\bwho manage (?:people|others|a team)",
    re.I,
)
EMPTY = words.FUNCTION_WORDS | frozenset(
    words.keys(
        "employee employees staff member members worker workers colleague colleagues associates personnel team people"
        " person"
        " persons everyone individual individuals hires joiners starters applicants every only new newly once"
        " upon following completed complete completing completion successfully successful rendered served employed"
        " worked working work based located eligible qualify qualified company organisation organization status basis"
        " contract contracts period within least continuous continuously however therefore currently active either"
        " classified position positions role roles unit"
        " department office independent reached reach attained hold holding"
        " until unless provided need needs first service employment total generally normally already whose become"
    )
)
PIECE = re.compile(r"(?:[^\0,;:()]|,(?=\d))+")
LISTS = re.compile(rf"(?: {PEOPLE})?(?:,? and|,) (?:the )?", re.I)
DESCRIBES = re.compile(r"\b(?:have|be|who|with)\b")
PARTING = re.compile(rf"\b(?:{PEOPLE}|(?:and )?who|and (?:have|be|are))\b", re.I)


@dataclass
class Found:
    start: int
    end: int
    conditions: list[Condition]


def _periods(match: re.Match[str]) -> list[Condition]:
    before, after = match.string[max(match.start() - 90, 0) : match.start()], match.string[match.end() :]
    if not match["service"] and (not SERVED.search(before) or NOT_SERVICE.match(after)):
        return []
    if re.search(r"\b(?:per|for each|for every) $", before, re.I):
        return []

    def length(text: str) -> str:
        return numbers.quantity(numbers.value_of(text), f"{match['unit'].lower()}s")

    value = length(match["count"]) + (match["when"] or "")
    if match["low"]:
        low = Condition(field="service", op="at_least", value=length(match["low"]))
        return [low, Condition(field="service", op="at_most", value=value)]
    op: Operator = "below" if match["less"] else "above" if match["more"] else "at_least"
    return [Condition(field="service", op="at_most" if match["most"] else op, value=value)]


def _grades(match: re.Match[str]) -> list[Condition]:
    codes = re.sub(rf"\b{_LABEL} ", "", match["codes"], flags=re.I)[:200]
    op: Operator = "at_least" if match["up"] else "at_most" if match["down"] else "is"
    op = SIDES.get((match["side"] or "").lower(), op)
    return [Condition(field="grade", op=op, value=codes if op == "is" else re.split(r",| and | or ", codes)[0])]


def _hired(match: re.Match[str]) -> list[Condition]:
    for written in written_dates.find(match["day"]):
        for month, day in written.readings():
            value = f"{written.year:04}-{month:02}-{day:02}" if written.year else f"{month:02}-{day:02}"
            return [Condition(field="hire_date", op=SIDES[match["side"].lower()], value=value)]
    return []


def _statuses(match: re.Match[str]) -> list[Condition]:
    named = re.sub(rf" {PEOPLE}\b", "", match[0], flags=re.I)[:500]
    # Apart, because a record often settles "regular" and says nothing of "full-time".
    both = re.fullmatch(
        r"(regular|permanent|confirmed|ongoing),? ((?:(?:full|part)[- ]?(?:time)?(?: and | or )?)+)", named, re.I
    )
    return [Condition(field="status", value=value) for value in (both.groups() if both else [named])]


Reader = Callable[[re.Match[str]], list[Condition]]
ANYWHERE: list[tuple[re.Pattern[str], Reader]] = [
    (PAST_PROBATION, lambda _: [Condition(field="status", op="is_not", value="probation")]),
    (ON_PROBATION, lambda _: [Condition(field="status", value="probation")]),
    (HIRED, _hired),
    (PERIOD, _periods),
    (GRADE, _grades),
]
# Outside a description of people, "regular" and "managers" mean other things.
OF_PEOPLE: list[tuple[re.Pattern[str], Reader]] = [
    (NAMED_GRADE, _grades),
    (STATUS, _statuses),
    (MANAGERS, lambda _: [Condition(field="manager", value="managers")]),
]


def find(text: str, *, describes_people: bool) -> tuple[list[Found], str]:
    """The conditions that a record can settle, in order, and the text with NULs in their place."""
    found = []
    for pattern, reader in ANYWHERE + OF_PEOPLE * describes_people:
        for match in pattern.finditer(text):
            if conditions := reader(match):
                start, end = match.span()
                if re.search(r"\bnot (?:yet |have |be )?(?:an? )?$", text[max(start - 16, 0) : start]):
                    conditions = [conditions[0].negated()]
                found.append(Found(start, end, conditions))
                text = text[:start] + "\0" * (end - start) + text[end:]
    return sorted(found, key=lambda item: item.start), text


def _leftovers(masked: str) -> Iterator[Found]:
    masked = PARTING.sub(lambda match: "\0" * len(match[0]), masked)
    for piece in PIECE.finditer(masked):
        said = words.split(piece[0])
        if telling := [word for word in said if word.key not in EMPTY]:
            verbs = [word for word in said if word.key in ("work", "worked", "hold", "not", "no")]
            start = min(word.start for word in telling + verbs)
            value = piece[0][start : telling[-1].end][:500]
            outside = re.match(r"(?:outside(?: of)?|not (?:based )?in) (?:the )?(?=\w)", value)
            op: Operator = "is_not" if outside else "is"
            condition = Condition(field="other", op=op, value=value[outside.end() if outside else 0 :])
            yield Found(piece.start() + start, piece.start() + telling[-1].end, [condition])


def people(text: str) -> list[list[Condition]]:
    """The groups of people that a phrase names, each with all that its members have in common."""
    found, masked = find(text, describes_people=True)
    groups: list[list[Condition]] = []
    end = 0
    for item in sorted([*found, *_leftovers(masked)], key=lambda item: item.start):
        gap, first = text[end : item.start], item.conditions[0]
        repeats = bool(groups) and first.op == "is" and first.field != "other" and first.field == groups[-1][-1].field
        is_another = re.search(rf"\bor\b|(?:\band|,) (?:the |all |any )?{PEOPLE}\b(?<!you)(?<!they)", gap, re.I)
        kinds = {first.field, groups[-1][-1].field} if groups else set()
        is_noun = (first.field, first.op) == ("other", "is") and not DESCRIBES.search(text, 0, item.start)
        is_listed = LISTS.fullmatch(gap) and (repeats or is_noun or "manager" in kinds)
        if not groups or is_another or is_listed:
            groups.append([])
        groups[-1] += item.conditions
        end = item.end
    return groups
