"""Recognise the headers of leave columns."""

import re
from dataclasses import dataclass

from hrassist.files.tables.headers import spelled, spoken, words

UNITS = ("days", "hours", "weeks")

_NOUNS = {"leave", "leaves", "vacation", "vacations", "holiday", "holidays", "pto", "toil", "rtt", "lieu", "off"}
_NOUNS |= {"urlaub", "resturlaub", "urlaubstage", "conges", "vacaciones", "ferias", "ferie", "verlof", "timeoff"}
# These name a kind of leave only beside a unit or a word for a balance, and are spoken with "leave" after them.
_KINDS = {"sick", "sickness", "annual", "personal", "casual", "parental", "maternity", "paternity", "bereavement"}
_KINDS |= {"compassionate", "study", "volunteer", "volunteering", "carer", "carers", "wellness", "comp", "emergency"}
_KINDS |= {"earned", "privilege"}
# As payrolls in India and South-East Asia shorten them.
SHORT = {"cl": "casual", "el": "earned", "sl": "sick", "pl": "privilege", "al": "annual", "vl": "vacation"}
_ROLES = {
    "balance": "balance remaining remain left available unused outstanding credits credit saldo solde restant"
    " restants restantes disponibles disponible pendientes rest verbleibend verbleibender verbleibende",
    "granted": "granted entitlement entitled allowance allocated allocation allotted quota accrued total"
    " anspruch acquis"
    " concedidos concedidas devengados devengadas",
    "taken": "taken used consumed spent availed genommen genommener genommene pris disfrutados disfrutadas tomados"
    " tomadas",
    "other": "carried carry carryover forward brought opening booked pending planned scheduled requested approved"
    " expiring expired forfeited adjustment sold bought encashed geplant geplanter beantragt ubertrag poses"
    " solicitados solicitadas",
}
_ROLE_OF = {word: role for role, names in _ROLES.items() for word in names.split()}
_NOT_A_BALANCE = (
    "date start end from until since last next previous year yearly month monthly per rate accrual max maximum cap"
    " limit pay payout value cost amount liability salary bonus loading cash encashment type status reason"
    " policy plan scheme code id number approver manager calendar group eligible note notes on percent diagnosis"
    " vorjahr datum fecha prime prima"
)
_NOISE = {"current", "ytd", "and"}
_AS_OF = re.compile(r"\bas (?:of|at|on)\b[^()]*", re.IGNORECASE)


@dataclass(frozen=True)
class LeaveHeader:
    label: str
    unit: str  # empty when the header names none
    role: str  # "balance", "granted", "taken", "other", or empty when the header does not say


def parse(header: str) -> LeaveHeader | None:
    header = re.sub(r"(?i)\burlaubs(anspruch|saldo)", r"urlaub \1", _AS_OF.sub(" ", header))
    if all(word in SHORT or word in _ROLE_OF or word in UNITS for word in words(header)) and len(words(header)) > 1:
        header = " ".join(f"{SHORT[part.lower()]} leave" if part.lower() in SHORT else part for part in spelled(header))
    pairs = [(part, "".join(words(part))) for part in spelled(header)]
    tokens = {token for _, token in pairs}
    unit = next((token for _, token in reversed(pairs) if token in UNITS), "")
    roles = {_ROLE_OF[token] for token in tokens if token in _ROLE_OF}
    role = next((role for role in ("other", "taken", "balance", "granted") if role in roles), "")
    counted = bool(unit and "balance" in tokens)
    if not counted and (tokens & set(_NOT_A_BALANCE.split()) or any(sign in header for sign in "%$€£")):
        return None
    by_kind = "sick" in tokens or (tokens & _KINDS and (unit == "days" or role == "balance"))
    if not (counted or tokens & _NOUNS or by_kind):
        return None
    dropped = {*UNITS, *_NOISE, *_ROLE_OF, "over"}
    kept = [(part, token) for part, token in pairs if token not in dropped]
    while kept and not kept[-1][1]:
        kept.pop()
    while kept and not kept[0][1]:
        kept.pop(0)
    parts = [part for part, _ in kept]
    if not kept or kept[-1][1] in _KINDS:
        parts.append("leave")
    return LeaveHeader(spoken(["time", "off"] if [token for _, token in kept] == ["off"] else parts), unit, role)


def kind(name: str) -> tuple[str, str]:
    """The label and unit of a cell that names a kind of leave, such as "Sick (hours)" or SAP's "10"."""
    if name.isdigit():
        return f"quota {name}", ""
    name = re.sub(r"(?i)(?<=\w) (?:policy|plan)$", "", name)
    found = parse(f"{name} remaining")
    if found and found.role == "balance":
        return found.label, found.unit
    return spoken(spelled(name)), ""


def exported(label: str, unit: str) -> str:
    """A header that `parse` reads back as the same label and unit."""
    return f"{label} balance ({unit or 'days'})"
