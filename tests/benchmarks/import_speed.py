"""Time `import_employees` beside the least that any importer must do: the csv module and one executemany.

    python -m tests.benchmarks.import_speed [--sizes 10000 100000] [--again]

Each run is a process of its own on a fresh SQLite database, and includes start-up. The exit status is 1 when a
target is missed. Targets are judged by CPU seconds, which other work on the machine disturbs least.
"""

import argparse
import csv
import os
import random
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from tests.benchmarks.scratch import print_table

FULL_SIZE, MAX_SECONDS, MAX_MEGABYTES, MAX_GROWTH = 100_000, 60, 1000, 12
MANAGE = Path(__file__).parents[2] / "manage.py"
HEADERS = (
    "Staff No,First Name,Last Name,Work Email,Job Title,Department,Office,Band,Contract Type,Hire Date,Reports To,"
    "Annual Salary (EUR),Vacation Balance (Days),Sick Balance (Days),Locker,FTE,Badge Expiry"
)
BASELINE = """
import csv, sqlite3, sys
rows = csv.reader(open(sys.argv[1], newline="", encoding="utf-8"))
columns = [f"c{number}" for number, _ in enumerate(next(rows))]
with sqlite3.connect(sys.argv[2]) as database:
    database.execute(f"CREATE TABLE staff ({', '.join(columns)}, UNIQUE (c0))")
    database.executemany(f"INSERT INTO staff VALUES ({', '.join('?' * len(columns))})", rows)
"""


def write_staff(path, size):
    draw = random.Random(size)

    def day():
        return f"{draw.randint(1, 28):02}/{draw.randint(1, 12):02}/{draw.randint(1995, 2025)}"

    with path.open("w", newline="", encoding="utf-8") as file:
        writer = csv.writer(file)
        writer.writerow(HEADERS.split(","))
        # Everyone is listed above their manager.
        for n in range(size, 0, -1):
            person = [f"{n:07}", draw.choice(["Zoë", "Ivo", "Mina"]), f"Berg{n}", f"p{n}@example.com", "Analyst"]
            job = [f"Unit {n % 90}", "Ghent", f"B{n % 7}", "Permanent", day(), f"{(n + 6) // 8:07}" * (n > 1)]
            figures = [f"{draw.uniform(3e4, 9e4):,.2f}", draw.randint(0, 60) / 2, draw.randint(0, 10)]
            writer.writerow([*person, *job, *figures, f"K-{n}", draw.choice([1, 0.8]), day()])


def measure(folder, *arguments):
    """Wall seconds, CPU seconds and peak megabytes of one Python process."""
    environment = os.environ | {"HRASSIST_DATA_DIR": str(folder), "DATABASE_URL": "", "REDIS_URL": ""}
    start = time.perf_counter()
    process = subprocess.Popen([sys.executable, *arguments], env=environment, stdout=subprocess.DEVNULL)
    _, status, usage = os.wait4(process.pid, 0)
    if status:
        sys.exit(f"{arguments} failed.")
    megabytes = usage.ru_maxrss / (1e6 if sys.platform == "darwin" else 1e6 / 1024)
    return time.perf_counter() - start, usage.ru_utime + usage.ru_stime, megabytes


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--sizes", type=int, nargs="+", default=[FULL_SIZE // 10, FULL_SIZE])
    parser.add_argument("--again", action="store_true", help="also time a second import of the same file")
    options, results = parser.parse_args(), {}
    for size in options.sizes:
        with tempfile.TemporaryDirectory(prefix="hrassist-benchmark-") as name:
            folder = Path(name)
            write_staff(staff := folder / "staff.csv", size)
            measure(folder, MANAGE, "migrate")
            results[size, "baseline"] = measure(folder, "-c", BASELINE, staff, folder / "baseline.sqlite3")
            results[size, "import"] = measure(folder, MANAGE, "import_employees", staff)
            if options.again:
                results[size, "same file again"] = measure(folder, MANAGE, "import_employees", staff)
    print_table(
        ["Employees", "Run", "Wall s", "CPU s", "Peak MB"],
        [
            [f"{n:,}", run, f"{wall:.1f}", f"{cpu:.2f}", f"{peak:.0f}"]
            for (n, run), (wall, cpu, peak) in results.items()
        ],
    )
    full, tenth = results.get((FULL_SIZE, "import")), results.get((FULL_SIZE // 10, "import"))
    if full and tenth:
        print(f"Ten times the employees took {full[1] / tenth[1]:.1f} times the CPU.")
        if full[1] > min(MAX_SECONDS, MAX_GROWTH * tenth[1]) or full[2] > MAX_MEGABYTES:
            sys.exit(f"Missed: {MAX_SECONDS} s, {MAX_MEGABYTES} MB, and {MAX_GROWTH} times a tenth of the size.")


if __name__ == "__main__":
    main()
