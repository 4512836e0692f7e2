"""Time for whole questions about records and spending, in this process, in a small company and a very large one.

Each company is measured in a process of its own, on SQLite. A question's first asking fills caches and is shown apart.
"""

import argparse
import multiprocessing
import os
import random
import statistics
import tempfile
import time
from concurrent.futures import ProcessPoolExecutor
from datetime import date, timedelta
from pathlib import Path

import django

from tests.benchmarks.scratch import print_table

EXPENSES_EACH = 10
TEAM = 8
CATEGORIES = ["Air travel", "Hotels", "Taxis", "Meals", "Software", "Courses", "Stationery", "Postage"]
SYLLABLES = ["ka", "lo", "mir", "zen", "tu", "vas", "ri", "dom", "pel", "nu", "sha", "gor", "bi", "wen", "fa", "jul"]
TOTALS = {
    "spending": ("How much did my team spend this year?", "How much did the company spend this year?"),
    "spending by category": ("My team's spending by category", "Company spending by category"),
    "spending by person": ("Who in my team spent the most?", "Who in the company spent the most?"),
    "leave": ("What is the total annual leave of my team?", "What is the total annual leave of all employees?"),
}


def insert(model, rows, **fixed):
    """Straight into the table, with the model's defaults for the columns that the rows leave out."""
    from django.db import connection

    rows = iter(rows)
    first = next(rows)
    rest = [field for field in model._meta.concrete_fields if field.column not in first and not field.primary_key]
    defaults = [field.get_db_prep_save(fixed.get(field.name, field.get_default()), connection) for field in rest]
    columns = [f'"{column}"' for column in (*first, *(field.column for field in rest))]
    statement = f"INSERT INTO {model._meta.db_table} ({', '.join(columns)}) VALUES ({', '.join(['%s'] * len(columns))})"
    with connection.cursor() as cursor:
        cursor.execute(statement, [*first.values(), *defaults])
        cursor.executemany(statement, ([*row.values(), *defaults] for row in rows))


def populate(size):
    """Person 1 is at the top, and everyone has up to eight reports, so person 2 leads a large division."""
    from hrassist.access.logins.services import account_for
    from hrassist.accounts.models import Role, RoleGrant
    from hrassist.employees.models import Column, Employee, LeaveBalance
    from hrassist.expenses.models import Expense
    from hrassist.system import generations

    rng, everyone = random.Random(0), range(1, size + 1)

    def word():
        return "".join(rng.choices(SYLLABLES, k=3)).title()

    def person(pk):
        manager = (pk - 2) // TEAM + 1 if pk > 1 else None
        return {"id": pk, "employee_id": f"B{pk}", "name": f"{word()} {word()}", "manager_id": manager}

    def expense(number):
        owner = rng.choice(everyone)
        return {
            "employee_id": owner,
            "date": days[number * len(days) // (size * EXPENSES_EACH)],
            "merchant": (merchant := rng.choice(merchants))[0],
            "category": merchant[1],
            "amount": rng.randrange(100, 90_000) / 100,
            "currency": ("EUR", "USD", "GBP")[owner % 3],
            "fingerprint": f"{number:032x}",
        }

    days = [str(date.today() - timedelta(days=back)) for back in reversed(range(540))]
    merchants = [(f"{word()}x Trading", rng.choice(CATEGORIES)) for _ in range(min(size, 2000))]
    leave = Column.objects.create(key="annual_leave", label="annual leave", kind="leave", unit="days")
    insert(Employee, map(person, everyone), unit="Assembly", location="Leeds", position="Fitter")
    insert(LeaveBalance, ({"employee_id": pk, "leave_type_id": leave.pk, "amount": pk % 30} for pk in everyone))
    insert(Expense, map(expense, range(size * EXPENSES_EACH)))
    RoleGrant.objects.create(user=account_for(Employee.objects.get(pk=size - 1)), role=Role.HR)
    generations.advance(generations.EMPLOYEES)
    generations.advance(generations.EXPENSES)


def measure(size, folder, repeats):
    os.environ.update(HRASSIST_DATA_DIR=str(folder), DATABASE_URL="", REDIS_URL="", HRASSIST_MESSAGES_PER_MINUTE="0")
    os.environ.update(DJANGO_SETTINGS_MODULE="hrassist.settings", OPENAI_API_KEY="", HRASSIST_REASONER="builtin")
    django.setup()
    from django.core.management import call_command
    from django.db import transaction

    from agents import services
    from hrassist.access.logins.services import account_for
    from hrassist.employees.models import Employee

    call_command("migrate", verbosity=0)
    if not Employee.objects.exists():
        with transaction.atomic():
            populate(size)
    cases = {"Own leave": (size, "How much annual leave do I have left?")}
    cases["Own spending"] = (size, "How much did I spend this year?")
    for name, (of_team, of_all) in TOTALS.items():
        cases[f"Small team, {name}"] = (size // TEAM - 1, of_team)
        cases[f"Division, {name}"] = (2, of_team)
        cases[f"HR, {name}"] = (size - 1, of_all)
    results = {}
    for name, (pk, question) in cases.items():
        user, seconds = account_for(Employee.objects.get(pk=pk)), []
        for _ in range(repeats + 1):
            started = time.perf_counter()
            run = services.ask(user, question)
            seconds.append(time.perf_counter() - started)
        if run.outcome != "answered" or not run.steps.filter(action__startswith="query_").exists():
            results[name] = f"not answered from the records ({run.outcome})"
        else:
            results[name] = f"{statistics.median(seconds[1:]):.3f} s (first {seconds[0]:.2f} s)"
    return results


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--employees", nargs="+", type=int, default=[100, 100_000], help="with ten expenses each")
    parser.add_argument("--repeats", type=int, default=7)
    parser.add_argument("--keep", type=Path, metavar="FOLDER", help="keep the data here, and reuse it")
    options = parser.parse_args()
    if min(options.employees) < 100 or options.repeats < 1:
        parser.error("There must be at least 100 employees and 1 repeat.")
    columns = []
    with tempfile.TemporaryDirectory(prefix="hrassist-speed-") as scratch:
        for size in options.employees:
            folder = (options.keep or Path(scratch)).resolve() / f"records-{size}"
            with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
                columns.append(pool.submit(measure, size, folder, options.repeats).result())
    print(f"SQLite, {len(os.sched_getaffinity(0))} cores, load {os.getloadavg()[0]:.1f}\n")
    print_table(
        ["p50", *(f"{size:,} employees" for size in options.employees)],
        [[name, *(column[name] for column in columns)] for name in columns[0]],
    )


if __name__ == "__main__":
    main()
