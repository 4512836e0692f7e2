"""Recognise a balance report that has one row for each employee and kind of leave."""

from hrassist.files.tables.headers import Vocabulary, words
from hrassist.intake.employees import content

TYPE, LEFT, GRANTED, TAKEN = "leave_type", "leave_left", "leave_granted", "leave_taken"
UNIT, FROM, UNTIL = "leave_unit", "leave_from", "leave_until"

NAMES = {
    TYPE: "ktext, quota text, leave type, time off type, absence type, quota type, type of leave, leave name, time off"
    " policy, leave policy, absence plan, time off plan, leave plan, leave category, accrual code, accrual type, time"
    " account type, ktart, abwesenheitsart, urlaubsart, kontingenttyp, tipo de ausencia, tipo de permiso, type de"
    " conge, type d absence, policy, policy type, plan, type, category",
    LEFT: "krest, closing balance, ending balance, end balance, remaining, remaining balance, available, available"
    " balance, balance, left, unused, remainder, rest, restanspruch, saldo, solde, restant, disponible",
    GRANTED: "anzhl, granted, entitlement, entitled, allowance, allocated, anspruch, concedidos, acquis",
    TAKEN: "kverb, taken, used, availed, genommen, disfrutados, pris",
    UNIT: "zeinh, unit, units, unit of measure, uom, unit of time, time unit, einheit, unidad, unite",
    # SAP's deduction period outlasts the validity period when leave is carried over.
    FROM: "desta, deduction from, begda, valid from, gultig ab",
    UNTIL: "deend, deduction to, endda, valid to, valid until, gultig bis",
}
_VOCABULARY = Vocabulary(NAMES, qualifiers="leave time off current total days hours weeks name")
_OTHER_FIGURES = {"carried", "carry", "carryover", "opening", "starting", "beginning", "brought", "adjustment"}


def match(header: str) -> tuple[str, int] | None:
    return _VOCABULARY.match(words(header))


def propose(headers: list[str], samples: list[list[str]], fixed: dict[int, str]) -> dict[int, str]:
    """The report's columns, or none. A list of absences also has a leave type, but nothing that is left."""
    chosen = {target: column for column, target in fixed.items() if target in NAMES}
    found = [(hit, column) for column, header in enumerate(headers) if column not in fixed and (hit := match(header))]
    for (target, _), column in sorted(found):
        if target == UNIT and not all(map(content.leave_unit, samples[column])):
            continue
        if target not in (LEFT, GRANTED, TAKEN) or content.is_figures(samples[column]):
            chosen.setdefault(target, column)
    has_more = any(_OTHER_FIGURES.intersection(words(header)) for header in headers)
    if TYPE not in chosen or not (LEFT in chosen or (GRANTED in chosen and TAKEN in chosen and not has_more)):
        return {}
    is_vague = words(headers[chosen[TYPE]]) in (["type"], ["category"], ["plan"], ["policy"])
    if is_vague and chosen[TYPE] not in fixed and not content.is_leave_types(samples[chosen[TYPE]]):
        return {}
    return {column: target for target, column in chosen.items()}
