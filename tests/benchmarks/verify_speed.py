"""Time and peak memory of `verify_audit`, beside a plain streaming read of the same rows.

    python -m tests.benchmarks.history SMALL --steps 100000
    python -m tests.benchmarks.history LARGE --steps 1000000
    python -m tests.benchmarks.verify_speed SMALL LARGE

It works on a copy of each folder's SQLite database, and gives each job a process of its own.
"""

import argparse
import json
import os
import resource
import shutil
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import django

from tests.benchmarks.scratch import print_table

JOBS = ("first sealing", "streaming read", "verify")


def measure(job):
    django.setup()
    from agents.models import Step
    from hrassist.system.audit import chain, kinds, verifying
    from hrassist.system.running import database

    def read():
        for kind in kinds.kinds().values():
            for _row in kind.rows.values_list(*kind.columns).iterator(chunk_size=kinds.BATCH):
                pass

    if job == "migrate":
        database.prepare()
        return {}
    started, cpu = time.perf_counter(), time.process_time()
    dict(zip(JOBS, (chain.seal, read, verifying.verify), strict=True))[job]()
    seconds, cpu = time.perf_counter() - started, time.process_time() - cpu
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / (2**20 if sys.platform == "darwin" else 2**10)
    return {"steps": Step.objects.count(), "links": chain.head().position, "seconds": seconds, "cpu": cpu, "peak": peak}


def rows_for(folder):
    with tempfile.TemporaryDirectory(prefix="hrassist-benchmark-") as copy:
        for file in folder.glob("hrassist.sqlite3*"):
            shutil.copy(file, copy)
        environment = {**os.environ, "HRASSIST_DATA_DIR": copy, "DATABASE_URL": "", "REDIS_URL": ""}
        environment["DJANGO_SETTINGS_MODULE"] = "hrassist.settings"
        for job in ("migrate", *JOBS):
            command = [sys.executable, "-m", __spec__.name, "--job", job]
            if found := json.loads(subprocess.check_output(command, env=environment)):
                print(job, found, file=sys.stderr, flush=True)
                figures = (f"{found[name]:,.0f}" for name in ("steps", "links", "seconds", "cpu", "peak"))
                yield job, *figures


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("folders", nargs="*", type=Path)
    parser.add_argument("--job", help=argparse.SUPPRESS)
    options = parser.parse_args()
    if options.job:
        print(json.dumps(measure(options.job)))
    else:
        rows = [row for folder in options.folders for row in rows_for(folder)]
        print_table(("Job", "Steps", "Links", "Seconds", "CPU seconds", "Peak MB"), rows)


if __name__ == "__main__":
    main()
