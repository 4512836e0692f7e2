"""Builds queries of the expenses from what the reader understood."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from datetime import date
from itertools import product
from typing import Any

from django.utils import timezone
from pydantic import ValidationError

from agents.core.candidates import Candidate
from agents.core.understanding import Span
from agents.reasoners.builtin.prefill import odds as reader_odds
from agents.reasoners.builtin.prefill import people, queries, timespans, values
from agents.reasoners.builtin.prefill.records import shown
from agents.tools import registry
from agents.tools.base import Call, Intent, Request, Result
from agents.tools.markup import join
from hrassist.employees.query import ME
from hrassist.expenses import reports
from hrassist.expenses.names import LONGEST_NAME_WORDS, Names, key_of, kind_of, names_for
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
    return queries.candidates(request, _readings(request), reports.permitted, _title)


def add_up(request: Request, results: Sequence[Result]) -> tuple[str, Call] | None:
    thought = "The answer is in the imported expenses; the tool checks whose the asker may see."
    return None if results else (thought, Call("query_spending", request.chosen))


def _readings(request: Request) -> Iterator[tuple[SpendingQuery, float]]:
    request = _with_known_names(request)
    earlier, covered = request.earlier.get("spending", {}), queries.coverage(request, ROLES)
    by_something = request.understood.option("spend.by")[0] != ""
    can_compare = len(request.understood.marked("period")) + len(earlier.get("periods", ())) > 1
    factors = {item.key: float(shown.NAMED) for item in shown.named_in(request.text)} if by_something else {}
    factors["period"] = 1 if can_compare else 0.01
    measures, groupings, orders = (
        reader_odds.of_option(request, f"spend.{name}", factors).items() for name in ("measure", "by", "order")
    )
    for whom, (filters, of_filters), (measure, of_measure), (by, of_by), (order, of_order) in product(
        people.subjects(request, "spend")[:4], _filters(request, earlier), measures, groupings, orders
    ):
        if (odds := covered * whom.odds * of_filters * of_measure * of_by * of_order) < 0.002:
            continue
        said = (
            whom.subject.model_dump() | filters | {"measure": measure or "sum", "group_by": by, "order": order or None}
        )
        fit = _complete(request, said, earlier)
        with suppress(ValidationError):
            query = SpendingQuery.model_validate(said)
            if query.is_company_wide and query.group_by == "person":
                people.keep_to_own_team(request, query)
            if query.model_dump(mode="json", exclude_defaults=True) == earlier:
                fit *= queries.UNUSED_FIGURE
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


def _with_known_names(request: Request) -> Request:
    """The expenses outrank the reader on where a name begins and ends, and on whether it is a colleague's."""
    names, spans = names_for(request.viewer), list(request.understood.spans)
    tokens = words.split(request.text)
    for length, at in product(range(2, LONGEST_NAME_WORDS + 1), range(len(tokens))):
        run = tokens[at : at + length]
        start, end = run[0].start, run[-1].end
        term, inside = request.text[start:end], [span for span in spans if span.start < end and start < span.end]
        is_known = names.is_merchant(term) or names.categories.whole(key_of(term))
        if inside and is_known and words.FUNCTION_WORDS.isdisjoint((run[0].key, run[-1].key)):
            role = "without" if any(span.role == "without" for span in inside) else "merchant"
            spans = [*(span for span in spans if span not in inside), Span(role=role, words=term, start=start, end=end)]
    for at, span in enumerate(spans):
        is_of_people = span.role in ("is", "person") and (people.named(span.words) or values.condition(request, span))
        is_spent_on = names.is_merchant(span.words) or names.categories.containing(key_of(span.words))
        if span.role in ("is", "person") and not is_of_people and is_spent_on:
            spans[at] = span.model_copy(update={"role": "category"})
        elif span.role in ("merchant", "category") and not is_spent_on and not names.merchant(span.words).names:
            match = values.condition(request, span)
            if match and match[1] == 1 and not names.category(span.words).names:
                spans[at] = span.model_copy(update={"role": "is"})
        elif span.role == "without":  # The span may hold its "except" too.
            said = span.words.split()
            ends = (" ".join(said[cut:]) for cut in range(len(said)))
            known = (
                end
                for end in ends
                if names.merchant(end).names or names.categories.containing(key_of(end)) or kind_of(key_of(end))
            )
            spans[at] = span.model_copy(update={"words": next(known, span.words)})
    return replace(request, understood=request.understood.model_copy(update={"spans": spans}))


def _filters(request: Request, earlier: Filters) -> list[tuple[Filters, float]]:
    """Which expenses count. A follow-up keeps whatever it does not replace."""
    understood, names = request.understood, names_for(request.viewer)
    said: Filters = {}
    fit = 1.0
    for span in understood.marked("merchant", "category", "without"):
        said.setdefault(_sort_of(span.role, span.words, names), []).append(span.words)
        if span.role == "without" and not (names.merchant(span.words).names or names.category(span.words).names):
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

    def carried(new: Filters) -> Filters:
        replaced = ("merchants", "categories") if new.keys() & {"merchants", "categories"} else ()
        kept = ("merchants", "categories", "without", "periods", "amounts", "currency")
        return {key: earlier[key] for key in kept if key in earlier and key not in replaced} | new

    if missed := _unmarked_name(request, names):
        key, name = missed
        # With no other filter, a name from the expenses is more likely meant than background.
        share = 0.35 if said.keys() & {"merchants", "categories"} or len(request.text.split()) > 20 else 0.8
        return [(carried(said), fit * (1 - share)), (carried(said | {key: [*said.get(key, []), name]}), fit * share)]
    return [(carried(said), fit)]


def _sort_of(role: str, term: str, names: Names) -> str:
    """The expenses outrank the reader on whether a name is a merchant's or a category's."""
    if role == "without":
        return role
    is_merchant, is_category = names.is_merchant(term), bool(names.categories.whole(key_of(term)))
    if is_merchant == is_category and not is_merchant:
        is_merchant, is_category = bool(names.merchant(term).names), bool(names.category(term).names)
        is_category &= role == "category" or term.islower()
    return "merchants" if (is_merchant if is_merchant != is_category else role == "merchant") else "categories"


def _unmarked_name(request: Request, names: Names) -> tuple[str, str] | None:
    spans = request.understood.marked(*ROLES)
    free = [
        word for word in words.split(request.text) if not any(s.start < word.end and word.start < s.end for s in spans)
    ]
    for length, at in product(range(LONGEST_NAME_WORDS, 0, -1), range(len(free))):
        run = free[at : at + length]
        if len(run) == length and words.FUNCTION_WORDS.isdisjoint((run[0].key, run[-1].key)):
            term = request.text[run[0].start : run[-1].end]
            for key, spellings in (("categories", names.categories), ("merchants", names.merchants)):
                if spellings.whole(key_of(term)) or (key == "categories" and _is_kind(term, names)):
                    return key, term
    return None


def _is_kind(term: str, names: Names) -> bool:
    return bool(kind_of(key_of(term)) and names.category(term).names)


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
