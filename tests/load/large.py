"""Builds the large company in a data folder: 5,000 pages, 100,000 employees and a million steps. Never use a real one.

Pages that are already indexed there are not indexed again, which saves most of the time.
"""

import argparse
import os
import tempfile
import time
from pathlib import Path

import django

from tests.benchmarks import handbook, history, import_speed

PAGES, EMPLOYEES, STEPS = 5000, 100_000, 1_000_000
# A periodic job that takes less than this has nothing left to catch up on.
IDLE_CPU_SECONDS = 0.5


def build(sources):
    from django.core.management import call_command

    from agents.models import Step
    from hrassist.employees.models import Employee
    from policies.models import Document

    call_command("migrate", verbosity=0)
    if not Document.objects.exists():
        (sources / "policies").mkdir()
        for name, text in handbook.generate(PAGES)[0].items():
            (sources / "policies" / name).write_text(text, encoding="utf-8")
        call_command("import_policies", str(sources / "policies"))
    if Employee.objects.count() < EMPLOYEES:
        import_speed.write_staff(sources / "staff.csv", EMPLOYEES)
        call_command("import_employees", str(sources / "staff.csv"))
    if (missing := STEPS - Step.objects.count()) > 0:
        history.fill(missing)


def catch_up(is_sealed):
    """A real history is sealed and counted as it grows; this one would be during the measurement."""
    from django.conf import settings
    from django.utils.module_loading import import_string

    from hrassist.system.audit import chain, kinds

    if not is_sealed:
        kinds.insert([(chain.START, "", 0, "", "", 0)])
    for name, _seconds, _queue in settings.PERIODIC_JOBS:
        first = started = time.process_time()
        while (import_string(name)(), time.process_time() - started)[1] > IDLE_CPU_SECONDS:
            started = time.process_time()
        print(f"{name}: {time.process_time() - first:.1f} s of CPU", flush=True)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data_dir", type=Path)
    parser.add_argument("--unsealed", action="store_true", help="save minutes: keep the history out of the chain")
    options = parser.parse_args()
    os.environ.update(HRASSIST_DATA_DIR=str(options.data_dir), DATABASE_URL="", REDIS_URL="")
    os.environ["DJANGO_SETTINGS_MODULE"] = "hrassist.settings"
    django.setup()
    with tempfile.TemporaryDirectory(prefix="hrassist-large-") as sources:
        build(Path(sources))
    catch_up(not options.unsealed)


if __name__ == "__main__":
    main()
