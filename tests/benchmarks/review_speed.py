"""HR's daily pages on a long history, each beside the same page on a short one. It fails if one is over the limit."""

import argparse
import json
import os
import statistics
import subprocess
import sys
import tempfile
import time

import django

from tests.benchmarks import history
from tests.benchmarks.history_text import LOCATIONS, UNITS
from tests.benchmarks.scratch import print_table

LIMIT_SECONDS = 0.5
SHORT_STEPS = 2000
SEARCH = "/admin/agents/run/?q="
PAGES = {
    "Queue": "/admin/review/review/",
    "Transcripts": "/admin/agents/run/",
    "Search, common word": f"{SEARCH}about",
    "Search, middling word": f"{SEARCH}mileage",
    "Search, rare word": f"{SEARCH}zeppelin",
    "Dashboard, 7 days": "/admin/",
    "Dashboard, 365 days": "/admin/?days=365",
}
# Each viewer's roles, with their limits.
VIEWERS = {
    "HR": {"hr": {}},
    "HR and confidential HR": {"hr": {}, "confidential_hr": {}},
    "HR for three locations": {"hr": {"locations": LOCATIONS[:3]}},
    "HR for one unit": {"hr": {"units": UNITS[:1]}},
    "HR for one unit at one location": {"hr": {"locations": LOCATIONS[:1], "units": UNITS[:1]}},
}
RARE_QUESTION = "May I moor a zeppelin?"


def prepare(steps):
    """Whatever the folder still lacks, so that a second run starts at once."""
    from django.core.management import call_command
    from django.db import connection

    from agents.models import Conversation, Run, Step
    from agents.oversight.dashboard import counting
    from agents.oversight.review import flags, search, word_index
    from agents.oversight.review.models import Flag

    call_command("migrate", verbosity=0)
    if not Step.objects.exists():
        # Rows go straight into the tables, so what storing a step would derive is derived afterwards.
        with connection.cursor() as cursor:
            cursor.execute("DROP TRIGGER review_words_insert")
        history.fill(steps)
        word_index.install("default")
    if not Flag.objects.exists():
        flags.note_all()
    if not search.matching(Run.objects.all(), RARE_QUESTION).exists():
        oldest = Conversation.objects.filter(is_confidential=False).earliest("updated_at")
        Run.objects.create(conversation=oldest, text=RARE_QUESTION, status="done", created_at=oldest.updated_at)
    counting.count_all()
    return Step.objects.count()


def signed_in(viewer):
    from django.test import Client

    from hrassist.accounts.models import RoleGrant, User

    # With a name, since the pages look for it in cases and confidential questions.
    user, _is_new = User.objects.get_or_create(username=f"Benchmark {viewer}", name="Ottilie Brandvold")
    for role, limit in VIEWERS[viewer].items():
        RoleGrant.objects.get_or_create(user=user, role=role, defaults=limit)
    client = Client(SERVER_NAME="localhost")
    client.force_login(user)
    return client


def timed(client, url, repeats):
    from django.db import connection
    from django.test.utils import CaptureQueriesContext

    walls, cpus = [], []
    for _ in range(repeats):
        wall, cpu = time.perf_counter(), time.process_time()
        with CaptureQueriesContext(connection) as queries:
            assert client.get(url).status_code == 200, url
        walls.append(time.perf_counter() - wall)
        cpus.append(time.process_time() - cpu)
    return statistics.median(walls), statistics.median(cpus), len(queries)


def measure(folder, steps, repeats):
    """In a process of its own, since Django reads the data folder once."""
    os.environ.update(
        HRASSIST_DATA_DIR=folder, DATABASE_URL="", REDIS_URL="", DJANGO_SETTINGS_MODULE="hrassist.settings"
    )
    django.setup()
    stored, clients = prepare(steps), {viewer: signed_in(viewer) for viewer in VIEWERS}
    # Templates are compiled on first use, and a page with nothing on it would prove nothing.
    pages = {name: clients["HR"].get(url) for name, url in PAGES.items()}
    assert pages["Queue"].context_data["sections"] and pages["Dashboard, 365 days"].context_data["panels"]
    assert RARE_QUESTION in pages["Search, rare word"].text
    figures = {
        f"{viewer}: {name}": timed(client, url, repeats)
        for viewer, client in clients.items()
        for name, url in PAGES.items()
    }
    print(json.dumps([stored, figures]))


def measured(folder, steps, repeats):
    with tempfile.TemporaryDirectory(prefix="hrassist-benchmark-") as scratch:
        arguments = ["--only", "--data", folder or scratch, "--steps", str(steps), "--repeats", str(repeats)]
        return json.loads(subprocess.check_output([sys.executable, "-m", __spec__.name, *arguments]).splitlines()[-1])


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--steps", type=int, default=1_000_000)
    parser.add_argument("--data", help="a scratch folder to fill and keep, or one already filled; accounts are added")
    parser.add_argument("--repeats", type=int, default=3)
    parser.add_argument("--only", action="store_true", help=argparse.SUPPRESS)
    options = parser.parse_args()
    if options.only:
        return measure(options.data, options.steps, options.repeats)
    few, short = measured(None, SHORT_STEPS, options.repeats)
    many, long = measured(options.data, options.steps, options.repeats)

    def cell(wall, cpu, queries):
        return f"{wall * 1000:.0f} ms ({cpu * 1000:.0f} ms CPU), {queries} queries"

    rows = [(name, cell(*short[name]), cell(*long[name])) for name in long]
    print_table([f"Median of {options.repeats}, SQLite", f"{few:,} steps", f"{many:,} steps"], rows)
    if missed := [name for name in long if long[name][0] > LIMIT_SECONDS or long[name][2] > short[name][2]]:
        sys.exit(f"Over {LIMIT_SECONDS} s, or more queries than on the short history: {'; '.join(missed)}.")


if __name__ == "__main__":
    main()
