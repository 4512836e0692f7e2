"""Place the headers that no vocabulary knows. Meaning alone is never enough: the values must bear the field out."""

import re
from collections.abc import Callable, Collection
from functools import cache
from zoneinfo import available_timezones

from babel import Locale

from hrassist.files.tables import dates
from hrassist.files.tables.headers import fold, spelled, words
from hrassist.intake.employees import content, leave_headers, vocabulary
from hrassist.ml.encoders import optional

MIN_SIMILARITY = 0.5
MIN_LEAD = 0.05
# A manager's link grants access, and a wrong figure for pay is quoted as a fact.
_STRICT = {"manager": 0.65, "pay": 0.65}

_MEANINGS = {
    "employee_id": "employee id, staff number, worker reference, personnel identifier",
    "name": "employee full name, name of the person, staff member name",
    "email": "work email address, company mailbox",
    "position": "job title, role at work, occupation, position held, profession",
    "unit": "department, team, organisational unit, business area, division",
    "location": "work location, office, work site, where the employee is based",
    "grade": "job grade, career level, pay band, seniority tier",
    "status": "employment type, type of contract, terms of engagement",
    "hire_date": "hire date, date joined the company, first day of work, employed since, employment start date",
    "confirmation_date": "probation end date, end of trial period",
    "manager": "line manager, supervisor, reports to, managed by, team leader",
    "pay": "base salary, basic pay, wage",
    "": "date of birth, termination date, last day of work, contract end date, promotion date, review date, training"
    " date, visa expiry, date modified, position start date, benefits start date, probation start date, home address,"
    " place of birth, nationality, country, city, personal email, phone number, mentor, buddy, recruiter, HR partner,"
    " emergency contact, spouse, approver, project manager, bonus, allowance, overtime pay, net pay, tax, pension,"
    " commission, salary range, performance rating, skill level, education level, degree, cost center, project,"
    " gender, religion, trade union, marital status, notes, locker number, row number, shift, skills",
}
_KEY_WORDS = {
    "manager": re.compile(
        r"\b(reports?|reporting|answers|accountable) (to|into|in|line)\b|\b(managed|supervised|led) by\b"
        r"|^(\w+ )?(manager|supervisor|leader|boss)( (name|email|id|no|ref))?$"
    ),
    "hire_date": re.compile(
        r"^(?!.*\b(probation|benefit|leave|review|visa|pension|training)).*\b(commence\w*|joined|joining|hired|started|onboard\w*|engaged|employed)\b"
    ),
    "location": re.compile(
        r"\b(site|worksite|workplace|office|location|branch|depot|plant|campus|store|facility|base|based|hub)$"
    ),
    "unit": re.compile(r"\b(department|dept|division|team|function|section|directorate|unit)$"),
}
# A header with one of these is about another time, another person or the employee's private life.
_OTHERWISE = re.compile(
    r"\b(previous|prior|former|old|next|new|last|future|proposed|planned|target|desired|preferred|requested"
    r"|home(?! (site|base|branch|depot|store|plant|unit|department|dept|team|office|location))"
    r"|personal|private|birth\w*|born|residen\w+|emergency|spouse|partner|kin|second\w*|dotted|matrix|skip|indirect"
    r"|deputy|acting|hiring|project|hr|min\w*|max\w*|mid\w*|bonus|net|increase|change|rehire|interview\w*"
    r"|goal|appl\w+|aspir\w+|success\w+|candidate|recommended|(job|position|role|grade) (start|entry|since|date))\b"
)
_ELSEWHERE = re.compile(r"\b(manager|supervisor|boss|lead|leader|head|to|transfer\w*|relocat\w+|moving)\b")
# An embedding cannot tell "Supervises" from "Supervised by", so the wording has to point upwards.
_UPWARDS = re.compile(r"\b(by|to|under|lead|leader|boss)$")
_JOBS = re.compile(
    r"\b(manager|engineer|director|analyst|assistant|officer|specialist|lead|head|clerk|developer|designer|consultant"
    r"|coordinator|administrator|accountant|technician|executive|supervisor|associate|representative|advis[eo]r|nurse"
    r"|driver|operator|teacher|chef|intern|president|buyer|architect|scientist|c[eftoi]o)\b"
)
_UNITS = re.compile(
    r"\b(finance|sales|marketing|engineering|operations|legal|hr|human resources|people|it|support|product|design"
    r"|research|logistics|warehouse|procurement|purchasing|accounting|accounts|production|quality|administration)\b"
)
_SITES = re.compile(r"\b(office|remote|hq|headquarters|plant|campus|depot|branch|factory)\b")
_MAILBOXES = re.compile(r"(gmail|googlemail|outlook|hotmail|live|yahoo|icloud|aol|gmx|web|proton(mail)?)\.")


def propose(headers: list[str], samples: list[list[str]], placed: dict[int, str]) -> dict[int, str]:
    """Fields for the columns that are left over."""
    missing = [field for field in _MEANINGS if field and not any(_covers(t, field) for t in placed.values())]
    possible = {
        column: fields
        for column, header in enumerate(headers)
        if column not in placed
        and _is_open(header, samples[column])
        and (
            fields := [
                field for field in missing if _allows(header, field) and _supports(field, column, samples, placed)
            ]
        )
    }
    plain = _by_key_word(headers, samples, placed, missing)
    possible = {
        column: left
        for column, fields in possible.items()
        if column not in plain and (left := [field for field in fields if field not in plain.values()])
    }
    return plain | _by_similarity(headers, possible)


def _by_key_word(
    headers: list[str], samples: list[list[str]], placed: dict[int, str], missing: list[str]
) -> dict[int, str]:
    """One telling word in the header and values of the right sort, where just one column has both."""
    found: dict[int, str] = {}
    for field, key_word in _KEY_WORDS.items():
        columns = [
            column
            for column, header in enumerate(headers)
            if field in missing
            and column not in {*placed, *found}
            and _is_open(header, samples[column])
            and key_word.search(" ".join(map(fold, spelled(header))))
            and (
                _is_few_names(samples[column])
                if field in ("unit", "location")
                else _supports(field, column, samples, placed)
            )
            and (field == "manager" or _allows(header, field))
        ]
        found |= {columns[0]: field} if len(columns) == 1 else {}
    return found


def _is_few_names(values: list[str]) -> bool:
    """Words that many people share, as places and units are; never figures, which could be pay."""
    return (
        len(set(values)) <= len(values) / 2
        and _share(values, re.compile(r"[^\W\d]{2}").search) == 1
        and _share(values, re.compile(r"\d{3}").search) == 0
    )


def _by_similarity(headers: list[str], possible: dict[int, list[str]]) -> dict[int, str]:
    if not possible:
        return {}
    if (embedder := optional.embedder()) is None:
        return {}
    anchors = [(field, phrase.strip()) for field, phrases in _MEANINGS.items() for phrase in phrases.split(",")]
    vectors = embedder.queries([" ".join(spelled(headers[column])).lower() for column in possible])
    scores = vectors @ embedder.queries([phrase for _, phrase in anchors]).T
    found = []
    for (column, fields), row in zip(possible.items(), scores, strict=True):
        # Fields that the values rule out are no rivals, but the things that are no field always are.
        best = {f: max(s for (named, _), s in zip(anchors, row, strict=True) if named == f) for f in [*fields, ""]}
        field, rival, *_ = sorted(best, key=best.__getitem__, reverse=True)
        if field and best[field] >= max(_STRICT.get(field, MIN_SIMILARITY), best[rival] + MIN_LEAD):
            found.append((best[field], field, column))
    return {column: field for field, column in {field: column for _, field, column in sorted(found)}.items()}


def _covers(target: str, field: str) -> bool:
    if field == "name":
        return target in ("name", "first_name", "last_name")
    return target == field or (field == "manager" and target in vocabulary.MANAGER_FIELDS)


def _is_open(header: str, values: list[str]) -> bool:
    if not values or not words(header) or vocabulary.match(header) or leave_headers.parse(header):
        return False
    return not _OTHERWISE.search(" ".join(map(fold, spelled(header)))) and not content.is_sensitive(header, values)


def _allows(header: str, field: str) -> bool:
    text = " ".join(words(header))
    return bool(_UPWARDS.search(text)) if field == "manager" else not _ELSEWHERE.search(text)


def _share(values: list[str], test: Callable[[str], object]) -> float:
    return sum(1 for value in values if test(fold(value))) / len(values)


def _supports(field: str, column: int, samples: list[list[str]], placed: dict[int, str]) -> bool:
    values = samples[column]
    is_full = len(values) == max(map(len, samples))
    if not content.fits(field, values):
        return False
    match field:
        case "employee_id":
            is_key = is_full and len(set(values)) == len(values)
            return is_key and _share(values, re.compile(r"[a-z/_-]{0,8}\d{1,9}").fullmatch) == 1
        case "name":
            return is_full and _share(values, re.compile(r"[^\d\s@]+( [^\d\s@]+){1,4}").fullmatch) > 0.8
        case "email":
            domains = {value.rpartition("@")[2].lower() for value in values}
            return len(domains) == 1 and len(set(values)) == len(values) and not _MAILBOXES.match(domains.pop())
        case "position":
            return _share(values, _JOBS.search) >= 0.5
        case "unit":
            return _share(values, lambda value: _UNITS.search(value) and not _JOBS.search(value)) >= 0.5
        case "location":
            return _share(values, lambda value: value in _places() or _SITES.search(value)) >= 0.5
        case "grade":
            return _share(values, re.compile(r"([a-z]{1,5}[ -]?)?\d\d?[a-z]?|[a-z]|[ivx]+").fullmatch) > 0.8
        case "status":
            return content.is_standing(values)
        case "hire_date" | "confirmation_date":
            return all(map(dates.is_date, values))
        case "pay":
            return content.is_pay(values)
        case _:
            return _share(values, _people(samples, placed).__contains__) > 0.8


def _people(samples: list[list[str]], placed: dict[int, str]) -> Collection[str]:
    of = {target: samples[column] for column, target in placed.items()}
    names = map(" ".join, zip(of.get("first_name", []), of.get("last_name", []), strict=False))
    return set(map(fold, [*names, *of.get("employee_id", []), *of.get("name", []), *of.get("email", [])]))


@cache
def _places() -> set[str]:
    cities = (zone.rpartition("/")[2].replace("_", " ") for zone in available_timezones())
    return set(map(fold, [*cities, *Locale("en").territories.values()]))
