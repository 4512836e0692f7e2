"""Builds queries of the expenses from what the reader understood."""

from collections.abc import Iterator
from contextlib import suppress
from datetime import date
from itertools import product
from typing import Any

from django.utils import timezone
from pydantic import ValidationError

from agents.core.candidates import Candidate
from agents.reasoners.builtin.prefill import odds as reader_odds
from agents.reasoners.builtin.prefill import people, queries, timespans, values
from agents.tools import registry
from agents.tools.base import Intent, Request
from agents.tools.markup import join
from hrassist.employees.query import ME
from hrassist.expenses import reports
from hrassist.expenses.names import Names, key_of, kind_of, names_for
from hrassist.expenses.query import SpendingQuery
from hrassist.files.tables.currencies import is_currency
from hrassist.text import numbers, words

BOUNDS = ("above", "at_least", "below", "at_most")
ROLES = ("person", "is", "not", "merchant", "category", "without", "period", "limit", *BOUNDS)
TITLES = {"sum": "total spending", "count": "number of expenses", "average": "average expense", "list": "expenses"}
TITLES |= {"average_total": "average spending", "largest": "largest expense"}
# The query's lists, by the grouping that compares their items.
COMPARED = {"period": "periods", "merchant": "merchants", "category": "categories", "person": "people"}

Filters = dict[str, Any]


def candidates(request: Request) -> list[Candidate]:
    names = names_for(request.viewer)

    def role_of(term: str) -> str:
        is_category = names.categories.whole(key_of(term)) or (kind_of(key_of(term)) and names.category(term).names)
        return "category" if is_category else "merchant" if names.is_merchant(term) else values.role_of(term)

    return queries.candidates(request, queries.read_twice(request, _readings, role_of), reports.permitted, _title)


add_up = queries.one_call(
    "query_spending", "The answer is in the imported expenses; the tool checks whose the asker may see."
)


def _readings(request: Request) -> Iterator[tuple[SpendingQuery, float]]:
    earlier, covered = request.earlier.get("spending", {}), queries.coverage(request, ROLES)
    can_compare = len(request.understood.marked("period")) + len(earlier.get("periods", ())) > 1
    factors = {"period": 1 if can_compare else 0.01}
    measures, groupings, orders = (
        reader_odds.of_option(request, f"spend.{name}", factors).items() for name in ("measure", "by", "order")
    )
    filters, of_filters = _filters(request, earlier)
    for whom, (measure, of_measure), (by, of_by), (order, of_order) in product(
        people.subjects(request, "spend")[:4], measures, groupings, orders
    ):
        if (odds := covered * whom.odds * of_filters * of_measure * of_by * of_order) < 0.002:
            continue
        said = whom.subject.model_dump() | filters
        said |= {"measure": measure or "sum", "group_by": by, "order": order or None}
        fit = _complete(request, said, earlier)
        with suppress(ValidationError):
            query = SpendingQuery.model_validate(said)
            if query.is_company_wide and query.group_by == "person":
                people.keep_to_own_team(request, query)
            if measure == "average" and by in (*reports.CALENDAR, "person"):
                # "Average per month" is of the months' totals; "average by month" is of each month's expenses.
                yield query.model_copy(update={"measure": "average_total"}), odds * fit * 0.8
                fit *= 0.2
            yield query, odds * fit


def _complete(request: Request, said: Filters, earlier: Filters) -> float:
    """Settles what is compared and ranked, and gives the fit."""
    by, fit = said["group_by"], 1.0
    key = COMPARED.get(by, "")
    if key and len(said.get(key, ())) == 1 and not (by == "person" and said["relations"]):
        # One thing is compared with the one before it, or one person with the asker.
        others = earlier.get(key, []) if by != earlier.get("group_by") else []
        others = others or ([ME] if by == "person" else [])
        said[key] = [*(item for item in others if item not in said[key]), *said[key]]
        by = by if len(said[key]) > 1 or by in ("merchant", "category") else ""
    several = [group for group, name in COMPARED.items() if len(said.get(name, ())) > 1]
    several = [group for group in several if group != "person" or not said["relations"]]
    several += [item["field"] for item in said["where"] if item["field"] in ("unit", "location") and item["values"][1:]]
    if said["measure"] == "list":
        by = ""
    elif several and not by and said["measure"] != "largest":
        by = several[0]  # The answer gives the total as well as each part.
    if said["order"] and not by and said["measure"] == "sum":
        said["measure"] = "largest"
    if said["measure"] == "largest" and not by:
        said["order"] = said["order"] or "highest"
    if said.get("amounts") and by == "person" and said["measure"] == "sum":
        fit = 0.4  # "Who spent over 500" sets a threshold on each person's total, which a query cannot.
    is_alike = (said["measure"], by or None) == (earlier.get("measure", "sum"), earlier.get("group_by"))
    said["group_by"], said["limit"] = by or None, queries.limit(request) or (earlier.get("limit") if is_alike else None)
    if len(said["people"]) == 1 and not said["relations"]:
        # "My Berlin expenses" are about a place where money was spent, which the records do not hold.
        is_elsewhere = said["people"] == [ME] or any(item["field"] == "location" for item in said["where"])
        fit *= queries.UNPLACED if said["where"] and is_elsewhere else 1
        said["where"] = []
    if by and said["limit"] and not said["order"]:
        said["order"] = "highest"
    return fit


def _filters(request: Request, earlier: Filters) -> tuple[Filters, float]:
    """Which expenses count. A follow-up keeps whatever it does not replace."""
    understood, names = request.understood, names_for(request.viewer)
    said: Filters = {}
    fit = 1.0
    for span in understood.marked("merchant", "category", "without"):
        said.setdefault(_sort_of(span.role, span.words, names), []).append(span.words)
        # Words that match no expense may be a place, or not all that is to be left out.
        is_known = names.merchant(span.words).names or names.categories.containing(key_of(span.words))
        if not is_known and (
            not names.category(span.words).names if span.role == "without" else values.role_of(span.words)
        ):
            fit *= queries.UNPLACED
    for span in queries.joined(request, *BOUNDS):
        figures = [numbers.plain(figure.value, 3, grouped=False) for figure in numbers.find(span.words)]
        bounds = zip(("at_least", "at_most") if figures[1:] else (span.role,), figures, strict=False)
        said.setdefault("amounts", []).extend({"op": op, "value": value} for op, value in bounds)
        fit *= 1 if figures else queries.UNPLACED
    for word in words.split(request.text):
        if word.text.upper() in names.currencies or (
            word.text.isupper() and is_currency(word.text) and "amounts" in said
        ):
            said["currency"] = word.text.upper()
    if spans := [span.words for span in queries.joined(request, "period")]:
        said["periods"], is_whole = _periods(spans, earlier)
        fit *= 1 if is_whole else queries.UNPLACED
    replaced = ("merchants", "categories") if said.keys() & {"merchants", "categories"} else ()
    kept = ("merchants", "categories", "without", "periods", "amounts", "currency")
    return {key: earlier[key] for key in kept if key in earlier and key not in replaced} | said, fit


def _sort_of(role: str, term: str, names: Names) -> str:
    """The expenses outrank the reader on whether a name is a merchant's or a category's."""
    if role == "without":
        return role
    is_merchant, is_category = (
        names.is_merchant(term),
        bool(names.categories.whole(key_of(term)) or kind_of(key_of(term))),
    )
    return "merchants" if (is_merchant if is_merchant != is_category else role == "merchant") else "categories"


def _periods(spans: list[str], earlier: Filters) -> tuple[list[dict[str, str]], bool]:
    # After a question about 2024, "and Q3?" stays in 2024.
    years = {int(day[:4]) for span in earlier.get("periods", []) for day in span.values()}
    found = timespans.several(
        spans, years.pop() if len(years) == 1 and timezone.localdate().year not in years else None
    )
    days = list(dict.fromkeys(period[:2] for period in found if period))
    if len(days) == 2:
        first, last = max(days[0][0], days[1][0]), min(days[0][1], days[1][1])
        # "After March but before July", and "in 2024, in March".
        is_overlap = {date.min, date.max} & {*days[0], *days[1]} or ((first, last) in days and len(spans) == 2)
        days = [(first, last)] if first <= last and is_overlap else days
    ends = [zip(("first", "last"), pair, strict=True) for pair in days]
    return [{end: day.isoformat() for end, day in pair if day not in (date.min, date.max)} for pair in ends], all(found)


def _title(query: SpendingQuery) -> str:
    terms = [*query.merchants, *query.categories]
    return TITLES[query.measure] + f" ({join(terms)})" * bool(terms) + f" by {query.group_by}" * bool(query.group_by)


registry.extend("spending", intents=[Intent("spend", "a question about money spent", (), add_up, candidates)])
