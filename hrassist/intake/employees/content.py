"""Judge a column by its values."""

import re
from collections.abc import Callable
from functools import cache
from zoneinfo import available_timezones

from hrassist.files.tables import currencies, dates, numbers
from hrassist.files.tables.cells import BadValue
from hrassist.files.tables.headers import fold, words
from hrassist.intake.employees.leave_headers import UNITS, parse
from hrassist.intake.employees.vocabulary import basis_of

_STANDING = re.compile(
    r"(permanent|probation(ary)?|temp(orary)?|regular|fixed.?term|confirmed|(un)?befristet|cd[id]|indefinido"
    r"|temporal|fijo|probezeit)\b"
)
_YES_NO = {"yes", "no", "y", "n", "true", "false", "x"}
_SALUTATIONS = {"mr", "mrs", "ms", "miss", "mx", "dr", "prof", "herr", "frau", "m", "mme"}
_SENSITIVE_HEADER = re.compile(
    r"\b(bank(?! holiday)\w*|iban|bic|swift|ifsc|bsb|routing|sort ?code|(account|acct|ac|card) ?number|konto\w*"
    r"|passport\w*|passeport|pasaporte|reisepass\w*|ssn|social ?(security|insurance)\w*|national ?(insurance|id)\w*"
    r"|ni number|nino|nric|tax ?(payer)? ?(id\w*|number|code|file|ref\w*)|tin|itin|tfn|sin|pan|ppsn?|bsn|nif|cpf|dni"
    r"|steuer\w*|sozialversicherung\w*|securite sociale|aadhaa?r|sss|philhealth|pag ?ibig|health\w*|medical\w*"
    r"|medication\w*|blood\w*|disabilit\w+|disabled|allerg\w+|diagnos\w+|illness\w*|pregnan\w+|vaccin\w+|kranken\w+"
    r"|uan|esic?|pf number|ird|rib|nir|nss|nie|curp|rfc|cuenta|bancari\w+|bancaire\w*|seguridad social|(number"
    r"|id) fiscal"
    r"|salud|sante|discapacidad|handicap\w*|\w*behinderung|gesundheit\w*|sick\w*( leave)? (reason|notes?))\b"
)
# What equality and data protection laws single out.
_PROTECTED_HEADER = re.compile(
    r"\b(race\w*|racial|ethni\w+|hispanic\w*|latin[oax]|indigenous|aboriginal|minority|caste|diversity|citizen\w*"
    r"|nationalit\w+|national origin|country origin|immigra\w+|visa|work (permit|authori[sz]ation)|residen\w+ permit"
    r"|marital\w*|married\w*|marriage (date|status)|(civil|family) status|spouse\w*|maiden|depend[ae]nts|children"
    r"|\w*birth\w*|dob|d o b|born|age|sex|sexual\w*|gender\w*|transgender|lgbt\w*|religio\w+|faith|political\w*"
    r"|trade union|union (member\w*|dues|status)|veteran\w*|military|criminal\w*|convictions?"
    r"|geburts\w+|gbdat|geschlecht|familienstand|staatsangehorigkeit|konfession|kirchensteuer|gewerkschaft\w*"
    r"|naissance|sexe|etat civil|situation familiale|nacimiento|nascimento|nascita|geboorte\w*|edad|sexo|genero"
    r"|estado civil|nacionalidade?)\b"
)
_PROTECTED_VALUE = re.compile(
    r"(fe)?male|non.?binary|single|married|divorced|widow(ed|er)?|caucasian|asian|hispanic( or latino)?"
    r"|(black or )?african.american|two or more races|(us |non.?)?citizen|christian|catholic|muslim|jewish|hindu"
)
_PAY_RANGE = re.compile(r"(?:\d[,. ]?\d{3}|\dk) ?(?:-|–|to) ?\W?\d+(?:[,. ]?\d{3}|k)|[$€£₱₹¥] ?\d", re.IGNORECASE)
_SENSITIVE_VALUE = re.compile(r"[A-Z]{2}\d\d(?: ?[A-Z0-9]{4}){3,7}(?: ?[A-Z0-9]{1,3})?|\d{3}-\d\d-\d{4}")


def _most(values: list[str], test: Callable[[str], object]) -> bool:
    return sum(1 for value in values if test(value)) > len(values) / 2


def is_sensitive(header: str, values: list[str]) -> bool:
    """Bank, passport, tax-id and health data, and traits such as race, citizenship, marital status and age."""
    text = " ".join(words(header))
    return bool(_SENSITIVE_HEADER.search(text) or _PROTECTED_HEADER.search(text)) or _has_sensitive_values(values)


def _has_sensitive_values(values: list[str]) -> bool:
    traits = [value for value in map(str.lower, values) if _PROTECTED_VALUE.fullmatch(value)]
    # One such word alone may be a first name or a kind of room.
    is_trait = len(set(traits)) > 1 and len(traits) > len(values) / 3
    return is_trait or _most(values, _SENSITIVE_VALUE.fullmatch)


def is_standing(values: list[str]) -> bool:
    """Whether most values are employment types: permanent, on probation, temporary and the like."""
    return _most(values, lambda value: _STANDING.match(fold(value)))


def is_time_zone(values: list[str]) -> bool:
    return _most(values, lambda value: "/" in value and value in _time_zones())


def is_pay(values: list[str]) -> bool:
    return _most(values, lambda value: _could_be_pay(value, above=999))


def is_leave_types(values: list[str]) -> bool:
    return _most(values, lambda value: parse(f"{value[:100]} remaining"))


def leave_unit(cell: str) -> str:
    """The unit that a cell such as "Hrs" or "Day(s)" names."""
    unit = " ".join(words(cell)) or {"d": "days"}.get(cell.lower(), "")
    return unit if unit in UNITS else ""


def is_figures(values: list[str]) -> bool:
    if _most(values, dates.is_date):
        return False
    return not values or any(re.match(r"\W*\d|(?i:unlimited)", value) for value in values)


def fits(field: str, values: list[str]) -> bool:
    """Whether the values could belong to the field. A few bad cells pass, so that their rows are refused by name."""
    if not values or field in ("employee_id", "activity"):
        return True
    if field == "status" and _has_sensitive_values(values):
        return False
    if field in ("email", "manager_email"):
        return _most(values, lambda value: "@" in value)
    if field == "pay_currency":
        return not _most(values, lambda value: not currencies.is_currency(value) and len(value) != 3)
    if field == "pay_period":
        return any(map(basis_of, values))
    if all(fold(value) in _YES_NO for value in values) and field != "grade":
        return False
    if field == "pay" and not any(character.isdigit() for value in values for character in value):
        return False
    if field in ("pay", "hire_date", "confirmation_date", "leaving_date") or "manager" in field:
        return True
    if field == "unit" and all(value.lower() in UNITS for value in values):
        return False
    if field == "position" and _most(values, lambda value: fold(value).rstrip(".") in _SALUTATIONS):
        return False
    return not _most(values, _could_be_pay if field != "grade" else lambda value: _could_be_pay(value, above=999))


def _could_be_pay(cell: str, above: int = -1) -> bool:
    if _PAY_RANGE.search(cell[:100]):
        return True
    try:
        value, label = numbers.parse(cell, "," if numbers.mark_clue(cell) in (",", "?.") else ".")
    except BadValue:
        return False
    if label:
        return label.lower() == "k" or (currencies.is_currency(label) and (value > 999 or not label.isalpha()))
    return value > above


@cache
def _time_zones() -> set[str]:
    return available_timezones()
