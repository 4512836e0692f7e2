"""Recognise the headers of leave columns."""

import re
from dataclasses import dataclass

from hrassist.tables.headers import spelled, spoken, words

UNITS = ("days", "hours", "weeks")

_NOUNS = {"leave", "leaves", "vacation", "vacations", "holiday", "holidays", "pto", "toil", "rtt", "lieu", "off"}
_NOUNS |= {"urlaub", "resturlaub", "urlaubstage", "conges", "vacaciones", "ferias", "ferie", "verlof", "timeoff"}
# These name a kind of leave only beside a unit or a word for a balance, and are spoken with "leave" after them.
_KINDS = {"sick", "sickness", "annual", "personal", "casual", "parental", "maternity", "paternity", "bereavement"}
_KINDS |= {"compassionate", "study", "volunteer", "volunteering", "carer", "carers", "wellness", "comp", "emergency"}
_ROLES = {
    "balance": "balance remaining remain left available unused outstanding credits credit saldo solde restant",
    "granted": "granted entitlement entitled allowance allocated allocation allotted quota accrued total",
    "taken": "taken used consumed spent availed",
    "other": "carried carry carryover forward brought opening booked pending planned scheduled requested approved"
    " expiring expired forfeited adjustment sold bought encashed",
}
_ROLE_OF = {word: role for role, names in _ROLES.items() for word in names.split()}
_NOT_A_BALANCE = (
    "date start end from until since last next previous year yearly month monthly per rate accrual max maximum cap"
    " limit pay payout value cost amount liability salary bonus loading cash encashment type status reason"
    " policy plan scheme code id number approver manager calendar group eligible note notes on percent diagnosis"
)
_NOISE = {"current", "ytd", "and"}
_AS_OF = re.compile(r"\bas (?:of|at|on)\b[^()]*", re.IGNORECASE)


@dataclass(frozen=True)
class LeaveHeader:
    label: str
    unit: str  # empty when the header names none
    role: str  # "balance", "granted", "taken", "other", or empty when the header does not say


def parse(header: str) -> LeaveHeader | None:
    header = _AS_OF.sub(" ", header)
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


def exported(label: str, unit: str) -> str:
    """A header that `parse` reads back as the same label and unit."""
    return f"{label} balance ({unit or 'days'})"
