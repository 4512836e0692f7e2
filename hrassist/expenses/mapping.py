"""Propose which column of an expense file holds which field."""

import re
from collections.abc import Callable, Mapping

from babel.numbers import is_currency

from hrassist.employees.models import Employee
from hrassist.tables import currencies, dates
from hrassist.tables.headers import Vocabulary, spelled, words
from hrassist.tables.options import by_column
from hrassist.tables.table import Table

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
    " monto, valor, importo, bedrag",
    "currency": "currency, transaction currency, currency code, currency iso,"
    " wahrung, waehrung, devise, moneda, moeda, valuta",
}
_MONEY = re.compile(r"[-(]?\D{0,4}[\d.,' ]+\D{0,4}")
_CENTS = re.compile(r"[.,]\d\d\D*$")
_SOMEONE_OR_SOMETHING_ELSE = re.compile(r"approv|manager|supervis|review|tax|vat|gst|rate|limit|budget", re.IGNORECASE)
_VOCABULARY = Vocabulary(_NAMES, qualifiers="expense transaction spend claim purchase name")


def _match(header: str) -> tuple[str, int] | None:
    currency = currencies.in_header(header)
    found = _VOCABULARY.match(
        words(" ".join(part for part in spelled(header) if part != currency) if currency else header)
    )
    return found if found and (not currency or found[0] == "amount") else None


def recognise(header: str) -> str | None:
    found = _match(header)
    return found[0] if found else None


def propose(table: Table, corrections: Mapping[str, str] | None = None) -> dict[str, int]:
    """The column of each field."""
    fixed = by_column(table, corrections or {}, [*_NAMES, SKIP])
    chosen = {field: column for column, field in fixed.items() if field != SKIP}
    found = [(match, column) for column, header in enumerate(table.headers) if (match := _match(header))]
    for (field, _), column in sorted(found):
        if column in fixed:
            continue
        rival = chosen.setdefault(field, column)
        if rival != column and rival not in fixed and table.headers[rival] == table.headers[column]:
            raise table.refusal(table.header_row, column, "two columns have this header; rename or remove one")
    if "employee_id" not in chosen:
        for column, (header, values) in enumerate(zip(table.headers, table.samples(), strict=True)):
            # A bare "ID" whose numbers never repeat probably counts the expenses, and could match employees by chance.
            serial = all(map(str.isdigit, values)) and len(set(values)) == len(values)
            if words(header) == ["id"] and column not in fixed and not serial:
                chosen["employee_id"] = column
    _by_content(table, chosen, fixed)
    for field in REQUIRED:
        if field not in chosen:
            cause = f'no column is the {field.replace("_", " ")}; name it with --column "HEADER={field}"'
            raise table.refusal(table.header_row, None, cause)
    return chosen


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
