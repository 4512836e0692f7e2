"""The loop's own time for each step, with a scripted model that answers at once over HTTP on loopback.

A step's time runs from claiming it to storing it, less the time inside its tool. It includes the HTTP call.
The baseline, taken in turn with the runs, is the same request through the bare SDK plus one committed insert.
CPU time is that of the thread that takes the steps.
"""

import argparse
import os
import statistics
import time
from collections import defaultdict
from contextlib import contextmanager
from unittest.mock import patch

import openai

from tests.benchmarks.scratch import print_table, start_django
from tests.scripted_model import call, calls, final, serving

TARGET_MS = 25
WARM_UP_RUNS = 2
# A tool's time is not counted, so each search is made only once.
RESULTS = {}
HANDBOOK = "# Guide\n\n" + "".join(
    f"## {thing.title()}\n\nEmployees can claim up to {80 + number} GBP a year for {thing}. "
    + "Claims go to the line manager with a receipt, and are paid with the next salary. " * 6
    + "\n\n"
    for number, thing in enumerate(["bicycle repairs", "books", "glasses", "courses", "headsets", "chairs", "lamps"])
)
QUESTION = "How much can I claim for bicycle repairs?"


def populate():
    from django.core.management import call_command

    from hrassist.accounts.models import User
    from policies import services

    call_command("migrate", verbosity=0)
    user = User.objects.create(username="asker", name="Asker")
    with patch("django.db.transaction.on_commit"):  # There is no worker, so the version is indexed here.
        version = services.add_version("guide.md", "guide.md", HANDBOOK.encode(), actor=user)
    services.index_version(version.pk)
    return user


@contextmanager
def timed(into):
    wall, cpu = time.perf_counter(), time.thread_time()
    yield
    into.append((1000 * (time.perf_counter() - wall), 1000 * (time.thread_time() - cpu)))


def time_one_run(user, server, times):
    from agents import services
    from agents.loop import runner
    from agents.tools import registry

    in_tools, call_tool = [], registry.call

    def timed_tool(*arguments):
        with timed(in_tools):
            key = repr(arguments[:2])
            if key not in RESULTS:
                RESULTS[key] = call_tool(*arguments)
            return RESULTS[key]

    server.script(calls(call("search_policies", question="bicycle")), final("You can claim up to 80 GBP a year [1]."))
    with patch.object(runner, "enqueue"):
        run = services.send_message(services.start_conversation(user), QUESTION)
    while not run.is_finished:
        whole = []
        in_tools.clear()
        with patch.object(registry, "call", timed_tool), timed(whole):
            runner.take_step(run.pk, run.steps_done + 1)
        run.refresh_from_db()
        step = run.steps.last()
        own = tuple(whole[0][clock] - sum(tool[clock] for tool in in_tools) for clock in (0, 1))
        times[f"{step.action}{', with a model call' * bool(step.model_calls)}"].append(own)
    assert (run.reasoner, run.outcome) == ("model", "answered"), run.answer


def time_baseline(user, server, client, times):
    from agents.models import Conversation

    body = server.requests[-1].body
    server.script(final("Done."))
    with timed(times["baseline: bare SDK call and insert"]):
        client.chat.completions.create(**body)
        Conversation.objects.create(user=user)


def row(name, samples):
    wall, cpu = zip(*samples, strict=True)
    figures = statistics.median(wall), statistics.quantiles(wall, n=20)[-1], statistics.median(cpu)
    return [name, len(wall), *(f"{figure:.1f}" for figure in figures)]


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--runs", type=int, default=30)
    runs = parser.parse_args().runs
    with serving() as server:
        for name in [name for name in os.environ if name.startswith(("OPENAI_", "AZURE_", "HRASSIST_"))]:
            del os.environ[name]
        os.environ.update(OPENAI_BASE_URL=f"{server.url}/v1", HRASSIST_MODEL="scripted", no_proxy="127.0.0.1")
        os.environ.update(HRASSIST_MESSAGES_PER_MINUTE="0", HRASSIST_DAILY_TOKENS_PER_EMPLOYEE=str(10**9))
        start_django()
        user, client = populate(), openai.OpenAI(base_url=f"{server.url}/v1", api_key="none")
        for count in (WARM_UP_RUNS, runs):
            times, baseline = defaultdict(list), defaultdict(list)
            for _ in range(count):
                time_one_run(user, server, times)
                time_baseline(user, server, client, baseline)
    rows = {**times, "all steps": [sample for samples in times.values() for sample in samples], **baseline}
    print_table(
        ["Step", "Count", "Median ms", "95th percentile ms", "Median CPU ms"], [row(*item) for item in rows.items()]
    )
    print(f"\nTarget: {TARGET_MS} ms a step. Load average: {os.getloadavg()[0]:.1f} on {os.cpu_count()} cores.")


if __name__ == "__main__":
    main()
