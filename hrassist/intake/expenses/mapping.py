"""Propose which column of an expense file holds which field."""

import re
from collections.abc import Callable, Mapping

from babel.numbers import is_currency

from hrassist.employees.models import Employee
from hrassist.errors import Refusal
from hrassist.files.tables import currencies, dates
from hrassist.files.tables.cells import quoted
from hrassist.files.tables.headers import Vocabulary, fold, spelled, words
from hrassist.files.tables.options import by_column
from hrassist.files.tables.questions import MAX_QUESTIONS
from hrassist.files.tables.table import Table
from hrassist.intake.employees import vocabulary

SKIP = "skip"
REQUIRED = ("employee_id", "date", "amount")

_NAMES = {
    "employee_id": "employee id, employee number, personnel number, staff id, staff number, employee code, worker id,"
    " personnel id, staff code, person number, person id, claimant id, cardholder id, payroll number, payroll id,"
    " associate id, badge id, badge number, pernr, personalnummer, matricule, employee email, work email, email,"
    " employee, claimant, cardholder, submitted by, submitter, spender, worker, staff, person, mitarbeiter, user id,"
    " employee name, full name, user, who",
    "date": "transaction date, expense date, purchase date, spend date, date incurred, receipt date, date spent,"
    " spent on, incurred on, purchased on, date, charge date, belegdatum, datum, fecha, data, when, days, posting date,"
    " posted date, posted, claim date, payment date, timestamp",
    "merchant": "merchant, vendor, supplier, payee, paid to, retailer, store, shop, seller, provider, counterparty,"
    " handler, haendler, lieferant, fournisseur, commercant, proveedor, comercio, where",
    "category": "category, expense type, spend type, cost type, merchant category, expense item, type, kategorie,"
    " kostenart, categorie, categoria",
    "amount": "amount, transaction amount, total amount, gross amount, amount spent, claim amount, amount claimed,"
    " amount paid, total, cost, total cost, gross, spend, spent, value, sum, price, charge, betrag, montant, importe,"
    " monto, valor, importo, bedrag, debit, debit amount, money out",
    "currency": "currency, transaction currency, currency code, currency iso,"
    " wahrung, waehrung, devise, moneda, moeda, valuta",
    "credit": "credit, credit amount, refund amount",
    "direction": "debit credit, debit or credit, credit or debit, debit credit indicator, dr cr, soll haben",
    "status": "approval status, approval, approved, status, report status, payment status, reimbursement status",
}
_DIRECTION_INITIALS = re.compile(r"d ?/ ?c|c ?/ ?d")
_DIRECTION = re.compile(r"debit|credit|dr|cr|sale|return|purchase|refund|charge|payment|fee")
_DEBITS = re.compile(r"debit|money out", re.IGNORECASE)
_PAY = re.compile(
    r"\b(salary|wages?|bonus|earnings|ctc|(net|gross|base|basic|annual|monthly) pay|pay rate|\w*gehalt|\w*lohn)\b"
)
# These amounts are a part of the expense, or not money at all.
_PART = re.compile(r"\b(tax|vat|gst|net|tip|fee|limit|budget|personal|due|credit|refund|currency|type)\b")
_PLAIN_WORDS = {"amount", "total", "currency", "code", "iso"}
_MONEY = re.compile(r"[-(]?\D{0,4}[\d.,' ]+\D{0,4}")
_CENTS = re.compile(r"[.,]\d\d\D*$")
_SOMEONE_OR_SOMETHING_ELSE = re.compile(
    r"approv|manager|supervis|review|tax|vat|gst|rate|limit|budget|salar|wage|bonus", re.IGNORECASE
)
_VOCABULARY = Vocabulary(_NAMES, qualifiers="expense transaction spend claim purchase name")


def _match(header: str) -> tuple[str, int] | None:
    if _DIRECTION_INITIALS.fullmatch(fold(header)):
        return "direction", 0
    currency = currencies.in_header(header)
    found = _VOCABULARY.match(
        words(" ".join(part for part in spelled(header) if part != currency) if currency else header)
    )
    return found if found and (not currency or found[0] in ("amount", "credit")) else None


def recognise(header: str) -> str | None:
    found = _match(header)
    return found[0] if found else None


def propose(table: Table, corrections: Mapping[str, str] | None = None) -> dict[str, int]:
    """The column of each field."""
    fixed = by_column(table, corrections or {}, [*_NAMES, SKIP])
    chosen = {field: column for column, field in fixed.items() if field != SKIP}
    found = [(match, column) for column, header in enumerate(table.headers) if (match := _match(header))]
    samples = table.samples()
    for (field, _), column in sorted(found):
        if column in fixed:
            continue
        values = samples[column]
        # A card statement's "Type" is not a category.
        if field == "category" and values and all(_DIRECTION.fullmatch(fold(value)) for value in values):
            field = "direction"
        if field == "status" and values and (len(set(values)) > MAX_QUESTIONS or dates.is_date(values[0])):
            continue
        rival = chosen.setdefault(field, column)
        if rival != column and rival not in fixed and table.headers[rival] == table.headers[column]:
            raise table.refusal(table.header_row, column, "two columns have this header; rename or remove one")
    if "employee_id" not in chosen:
        for column, (header, values) in enumerate(zip(table.headers, samples, strict=True)):
            # A bare "ID" whose numbers never repeat probably counts the expenses, and could match employees by chance.
            serial = all(map(str.isdigit, values)) and len(set(values)) == len(values)
            if words(header) == ["id"] and column not in fixed and not serial:
                chosen["employee_id"] = column
    if "credit" in chosen and chosen["credit"] not in fixed:
        # Beside any other amount, a credit is not the opposite of spending.
        is_paired = "amount" in chosen and _DEBITS.search(table.headers[chosen["amount"]])
        chosen = {field: column for field, column in chosen.items() if is_paired or field != "credit"}
    _refuse_staff_file(table, chosen, fixed)
    _by_content(table, chosen, fixed)
    for field in REQUIRED:
        if field not in chosen:
            cause = f'no column is the {field.replace("_", " ")}; name it with --column "HEADER={field}"'
            raise table.refusal(table.header_row, None, cause)
    return chosen


def _refuse_staff_file(table: Table, chosen: dict[str, int], fixed: dict[int, str]) -> None:
    """Refuse a file of pay or staff records: managers can list their team's expenses, and must never see its pay."""
    for column, header in enumerate(table.headers):
        field = (vocabulary.match(header) or [""])[0]
        is_pay = bool(_PAY.search(" ".join(words(header))))
        is_amount = column == chosen.get("amount")
        # Expense tools may list a hire date or a salary band beside the purchase itself.
        has_purchase = "amount" in chosen and chosen.keys() & {"merchant", "category"}
        has_amount = "amount" in chosen and chosen["amount"] not in fixed
        if (is_pay and (is_amount or not has_purchase)) or (
            field in ("pay", "hire_date") and not (has_purchase or has_amount or "merchant" in chosen)
        ):
            raise Refusal(
                f"{table.name} looks like a staff or payroll file, since it has {quoted(header)} and no purchases;"
                " import it as employees instead."
            )


def amount_columns(table: Table) -> list[int]:
    """Every column whose header calls it a whole amount of money."""
    headers = [" ".join(words(header)) for header in table.headers]
    return [n for n, text in enumerate(headers) if "amount" in text.split() and not _PART.search(text)]


def currency_beside(table: Table, amount: int, at: dict[str, int]) -> int | None:
    """The column that gives an amount's currency: "Billing currency" for "Billing amount", or else the mapped one."""
    if qualifiers := _qualifiers(table.headers[amount]):
        for column, header in enumerate(table.headers):
            if "currency" in words(header) and _qualifiers(header) == qualifiers:
                return column
    return at.get("currency")


def rival_amounts(table: Table, at: dict[str, int]) -> list[int]:
    """Other amounts that the file's currency could belong to, when its headers do not settle which."""
    amount, samples = at["amount"], table.samples()
    others = [n for n in amount_columns(table) if n not in at.values() and samples[n] and samples[n] != samples[amount]]
    if currencies.in_header(table.headers[amount]) or not others:
        return []
    if (currency := currency_beside(table, amount, at)) is None:
        return others
    qualifiers = _qualifiers(table.headers[currency])
    if qualifiers and qualifiers == _qualifiers(table.headers[amount]):
        return []
    return [
        n for n in others if currency_beside(table, n, at) == currency and not currencies.in_header(table.headers[n])
    ]


def _qualifiers(header: str) -> set[str]:
    return set(words(header)) - _PLAIN_WORDS


def _by_content(table: Table, chosen: dict[str, int], fixed: dict[int, str]) -> None:
    """A required field under an unfamiliar header is the one column whose values could be it."""
    tests: dict[str, Callable[[list[str]], bool]] = {
        "employee_id": _are_employees,
        "date": lambda values: all(dates.is_date(value) and not value.isdigit() for value in values),
        "amount": lambda values: all(map(_MONEY.fullmatch, values)) and any(map(_CENTS.search, values)),
        "currency": lambda values: all(re.fullmatch("[A-Z]{3}", value) and is_currency(value) for value in values),
    }
    for field, fits in tests.items():
        columns = [
            column
            for column, values in enumerate(table.samples())
            if field not in chosen
            and values
            and column not in {*chosen.values(), *fixed}
            and not _SOMEONE_OR_SOMETHING_ELSE.search(table.headers[column])
            and fits(values)
        ]
        if len(columns) == 1:
            chosen[field] = columns[0]


def _are_employees(values: list[str]) -> bool:
    distinct = set(values)
    # Short numbers that never repeat probably count the expenses, and could match employees by chance.
    if len(distinct) == len(values) and all(map(str.isdigit, distinct)):
        return False
    return Employee.objects.filter(employee_id__in=distinct).count() >= 0.9 * len(distinct)
