"""Random organisations, expenses and queries, against a count done by hand."""

import operator
import random
from collections import defaultdict
from datetime import date, timedelta
from decimal import Decimal
from fractions import Fraction
from typing import get_args
from uuid import uuid4

import pytest

from agents.tools import registry
from agents.tools.base import ToolContext
from hrassist.accounts.models import Role, RoleGrant, User
from hrassist.employees.access import Viewer
from hrassist.employees.models import Employee
from hrassist.employees.selection import NotPermitted
from hrassist.expenses import reports
from hrassist.expenses.models import Expense
from hrassist.expenses.query import Grouping, Measure, SpendingQuery
from hrassist.system import generations

MERCHANTS = ["Alderway", "Brimstock", "Corvane", "Dunmere", "Elkhorn"]
CATEGORIES = ["Postage", "Gifts", "Software"]
TESTS = {"above": operator.gt, "at_least": operator.ge, "below": operator.lt, "at_most": operator.le}


def some_day(rng):
    return date(2025, 1, 1) + timedelta(days=rng.randrange(500))


def hire(rng):
    people = []
    for number in range(rng.randint(3, 9)):
        people.append(
            Employee.objects.create(
                employee_id=f"P{number}",
                name=f"Person {'ABCDEFGHI'[number]}",
                unit=rng.choice(["North", "South"]),
                manager=rng.choice([None, *people, *people]),
                user=User.objects.create(username=f"P{number}"),
            )
        )
    RoleGrant.objects.create(user=people[-1].user, role=Role.HR)
    generations.advance(generations.EMPLOYEES)
    return people


def spend(rng, people, merchants=MERCHANTS, categories=CATEGORIES):
    rows = [
        Expense(
            employee=rng.choice(people),
            date=some_day(rng),
            merchant=rng.choice(merchants),
            category=rng.choice(categories),
            amount=Decimal(rng.randint(-500, rng.choice([10**4, 10**6, 10**14]))) / 1000,
            currency=rng.choice(["EUR", "KWD"]),
            fingerprint=uuid4().hex,
        )
        for _ in range(rng.randint(1, 12 * len(people)))
    ]
    Expense.objects.bulk_create(rows)
    generations.advance(generations.EXPENSES)
    return rows


def some_query(rng, people, merchants=MERCHANTS):
    def few(options):
        return rng.sample(options, rng.choice([0, 0, 1, 2]))

    spans = [sorted(str(some_day(rng)) for _ in "ab") for _ in range(rng.choice([0, 1, 2]))]
    named = rng.choice([["me"], ["me"], few([person.employee_id for person in people])])
    measure = rng.choice(get_args(Measure))
    groups = [group for group in get_args(Grouping) if spans or group != "period"]
    return {
        "people": named,
        "relations": rng.choice([[], ["all_reports"], ["direct_reports"]]) if named else [],
        "merchants": few(merchants),
        "categories": few(CATEGORIES),
        "without": few(MERCHANTS)[:1],
        "periods": [{"first": first, "last": last} for first, last in spans],
        "amounts": [{"op": op, "value": "7.5"} for op in few(list(TESTS))[:1]],
        "measure": measure,
        "group_by": None if measure == "list" else rng.choice(groups + [None] * 4 * (measure != "average_total")),
        "order": rng.choice([None, "highest", "lowest"]),
        "limit": rng.choice([None, None, 2]),
    }


def is_under(person, boss):
    return person.manager is not None and (person.manager == boss or is_under(person.manager, boss))


def may_see(asker, people):
    return {person for person in people if asker in (person, people[-1]) or is_under(person, asker)}


def meant(query, asker, people):
    named = [asker] if query.people == ["me"] else [p for p in people if p.employee_id in query.people]
    if query.relations == ["all_reports"]:
        return {person for person in people if any(is_under(person, boss) for boss in named)}
    return {person for person in people if person.manager in named} if query.relations else set(named or people)


def fits(row, query):
    return (
        row.merchant in (query.merchants or MERCHANTS)
        and row.merchant not in query.without
        and row.category in (query.categories or CATEGORIES)
        and (not query.periods or any(span.first <= row.date <= span.last for span in query.periods))
        and all(TESTS[bound.op](row.amount, bound.value) for bound in query.amounts)
    )


def groups_of(row, query):
    if query.group_by == "period":
        return [index for index, span in enumerate(query.periods) if span.first <= row.date <= span.last]
    months = {"month": row.date.month, "quarter": (row.date.month - 1) // 3 * 3 + 1, "year": 1}
    keys = {unit: date(row.date.year, month, 1) for unit, month in months.items()}
    keys |= {"merchant": row.merchant, "category": row.category, "person": row.employee.pk}
    return [(keys | {"unit": row.employee.unit, "location": "", None: None})[query.group_by]]


def by_hand(amounts, query):
    if query.measure == "largest":
        return (min if query.order == "lowest" else max)(amounts)
    return {"count": len(amounts), "average": sum(amounts) / (len(amounts) or 1)}.get(query.measure, sum(amounts))


@pytest.mark.parametrize("seed", range(6))
def test_figures_and_refusals_agree_with_a_count_by_hand(db, seed):
    rng = random.Random(seed)
    people = hire(rng)
    rows, checked = spend(rng, people), 0
    for _ in range(50):
        asker, query = rng.choice(people), SpendingQuery(**some_query(rng, people))
        whose = meant(query, asker, people)
        if not whose <= may_see(asker, people):
            with pytest.raises(NotPermitted):
                reports.run(Viewer.of(asker.user), query)
            continue
        report = reports.run(Viewer.of(asker.user), query)
        counted = [row for row in rows if row.employee in whose and fits(row, query)]
        sums, groups = defaultdict(Fraction), defaultdict(list)
        for row in counted:
            sums[row.currency] += Fraction(row.amount)
            for group in groups_of(row, query):
                groups["" if query.measure == "count" else row.currency, group].append(Fraction(row.amount))

        assert ({total.currency: total.amount for total in report.overall}, report.count) == (sums, len(counted))
        assert {row.fingerprint for row in report.expenses} <= {row.fingerprint for row in counted}
        for ranking in report.rankings:
            for total in ranking.totals:
                assert report.value(total) == by_hand(groups[total.currency, total.group], query)
            if query.order == "highest":
                values = [by_hand(amounts, query) for key, amounts in groups.items() if key[0] == ranking.currency]
                assert report.value(ranking.totals[0]) == max(values)
        checked += bool(counted)
    assert checked


@pytest.mark.parametrize("seed", range(6))
def test_nothing_shown_depends_on_expenses_that_the_asker_may_not_see(db, seed):
    rng = random.Random(seed)
    people = hire(rng)
    asker = rng.choice(people[1:-1])
    hidden = [person for person in people if person not in may_see(asker, people)]
    spend(rng, people)
    spend(rng, [asker])
    queries = [{"people": ["me"], "group_by": "merchant"}]
    queries += [some_query(rng, people, [*MERCHANTS, "Foxglove", "Foxglvoe", "Alder"]) for _ in range(40)]

    def shown():
        context = ToolContext(Viewer.of(asker.user))
        return [registry.call("query_spending", {"query": query}, context) for query in queries]

    before = shown()
    Expense.objects.filter(employee__in=hidden).delete()
    spend(rng, hidden, ["Foxglove", "Alder", "Corvane Two", "Postage"], ["Shipping", "Dunmere"])

    assert shown() == before
    assert any("Counted" in result.reply for result in before)
