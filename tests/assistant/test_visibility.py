"""Over random organisations and queries: nothing that a viewer is shown depends on data they may not see."""

import random
from datetime import date, timedelta
from decimal import Decimal

import pytest

from agents.tools import registry
from agents.tools.base import ToolContext
from hrassist.accounts.models import Role, RoleGrant, User
from hrassist.employees.access import Level, Viewer
from hrassist.employees.models import Column, Employee, LeaveBalance
from hrassist.system import generations

NAMES = ["Ada Pike", "Ada Voss", "Bram Voss", "Cleo Lund", "Dov Aziz", "Edda Roux", "Finn Oyelo", "Gus Tan", "Hana Bey"]
VALUES = {
    "unit": ["Mill", "Yard", "Shop"],
    "location": ["Oslo", "Lima"],
    "status": ["Permanent", "Probation"],
    "grade": ["A", "B"],
    "hire_date": ["2015-01-01", "2021-06-30"],
    "tenure": ["2", "8"],
    "pay": ["2000", "6000"],
    "rest": ["5", "15"],
    "points": ["30", "70"],
    "manager": NAMES[:3],
}


def reroll_team_data(rng, person):
    person.status = rng.choice(VALUES["status"])
    person.hire_date = rng.choice([None, date(2010, 1, 1) + timedelta(days=rng.randrange(5000))])
    person.balances.all().delete()
    if rng.random() < 0.8:
        LeaveBalance.objects.create(
            employee=person, leave_type=Column.objects.get(key="rest"), amount=rng.randrange(25)
        )
    person.save()


def reroll_private_data(rng, person):
    person.pay = rng.choice([None, *(Decimal(rng.randrange(1000, 9000)) for _ in range(5))])
    person.pay_currency, person.pay_period = rng.choice([("NOK", "month")] * 5 + [("PEN", "year")])
    person.grade = rng.choice(VALUES["grade"])
    person.extra = {"points": str(rng.randrange(100))} if rng.random() < 0.8 else {}
    person.save()


def organisation(rng):
    Column.objects.create(key="rest", label="rest leave", kind="leave", unit="days")
    Column.objects.create(key="points", label="Points", kind="number")
    people = []
    for number, name in enumerate(NAMES):
        person = Employee.objects.create(
            employee_id=f"P{number}",
            name=name,
            user=User.objects.create(username=f"P{number}"),
            unit=rng.choice(VALUES["unit"]),
            location=rng.choice(VALUES["location"]),
            manager=rng.choice([None, *people, *people]),
        )
        reroll_team_data(rng, person)
        reroll_private_data(rng, person)
        people.append(person)
    generations.advance(generations.EMPLOYEES)
    return people


def is_under(person, manager):
    return person.manager is not None and (person.manager == manager or is_under(person.manager, manager))


def random_query(rng):
    def some(options, most):
        return rng.sample(options, rng.randint(0, most))

    people = some(["me", "me", "Ada", *NAMES], 2)
    query = {
        "people": people,
        "relations": some(["manager", "chain", "direct_reports", "all_reports", "peers"], 2) if people else [],
        "include_self": rng.random() < 0.2,
        "exclude": some(["me", *NAMES], 1),
        "heads_only": rng.random() < 0.1,
        "where": [
            {
                "field": key,
                "op": rng.choice(["is", "is_not", "above", "at_most", "empty"]),
                "values": [rng.choice(VALUES[key])],
            }
            for key in some(list(VALUES), 1)
        ],
        "fields": some(list(VALUES), 1),
        "measure": rng.choice(["list", "list", "count", "sum", "average"]),
    }
    if rng.random() < 0.4:
        query["order_by" if query["measure"] == "list" else "group_by"] = rng.choice(list(VALUES))
        query |= {"descending": rng.random() < 0.5, "limit": rng.choice([None, 1, 2])}
    return query


def shown(person, queries):
    context = ToolContext(Viewer.of(User.objects.get(pk=person.user_id)))
    return [registry.call("query_records", {"query": query}, context).model_dump() for query in queries]


@pytest.mark.parametrize("seed", range(8))
def test_changing_hidden_data_changes_nothing_that_is_shown(db, seed):
    rng = random.Random(seed)
    people = organisation(rng)
    viewer = rng.choice(people[:5])
    queries = [random_query(rng) for _ in range(60)]

    before = shown(viewer, queries)
    for person in people:
        if person != viewer:
            reroll_private_data(rng, person)
            if not is_under(person, viewer):
                reroll_team_data(rng, person)
    generations.advance(generations.EMPLOYEES)

    assert shown(viewer, queries) == before
    assert {"answered", "denied"} <= {result["outcome"] for result in before}


@pytest.mark.parametrize("seed", range(4))
def test_visibility_is_the_table(db, seed):
    people = organisation(random.Random(seed))
    RoleGrant.objects.create(user=people[-1].user, role=Role.HR)

    for person in people:
        viewer = Viewer.of(User.objects.get(pk=person.user_id))
        team = {other for other in people if other == person or is_under(other, person)}
        seen = {level: set(Employee.objects.visible_to(viewer, level)) for level in Level}

        assert seen[Level.DIRECTORY] == set(people)
        assert seen[Level.TEAM] == (set(people) if person == people[-1] else team)
        assert seen[Level.PRIVATE] == (set(people) if person == people[-1] else {person})


@pytest.mark.parametrize("seed", range(4))
def test_hr_is_never_refused_and_totals_are_exact(db, seed):
    rng = random.Random(seed)
    people = organisation(rng)
    RoleGrant.objects.create(user=people[0].user, role=Role.HR)

    results = shown(people[0], [{"fields": ["rest"], "measure": "sum"}, *(random_query(rng) for _ in range(60))])

    assert f"**{sum(int(balance.amount) for balance in LeaveBalance.objects.all())} days**" in results[0]["reply"]
    assert "denied" not in {result["outcome"] for result in results}
