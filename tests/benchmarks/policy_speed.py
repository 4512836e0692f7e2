"""Index time, answer time and server memory, with real commands and a real server, for handbooks of several sizes.

Indexing stands beside the bare encoder on the same text, and the rest beside the smallest size. With DATABASE_URL,
each size gets a new database on that server. Memory is read from /proc, so it needs Linux.
"""

import argparse
import json
import os
import random
import re
import tempfile
import time
import uuid
from collections import Counter
from contextlib import ExitStack
from html import escape
from io import BytesIO
from itertools import islice
from pathlib import Path
from urllib.parse import urlsplit

import numpy as np
import psycopg
from pypdfium2 import PdfDocument
from reportlab.lib.styles import getSampleStyleSheet
from reportlab.platypus import Paragraph, SimpleDocTemplate

from tests import processes
from tests.benchmarks import handbook
from tests.benchmarks.scratch import print_table, start_django

READER = "B1"
BASELINE_WINDOWS = 1000


def database(folder, cleanup, keep):
    if not processes.DATABASE_URL:
        return ""
    note = folder / "database"
    if not note.exists():
        name = f"hrassist_speed_{uuid.uuid4().hex}"
        administer(f"CREATE DATABASE {name}")
        note.write_text(name)
    if not keep:
        cleanup.callback(administer, f"DROP DATABASE {note.read_text()} WITH (FORCE)")
    return urlsplit(processes.DATABASE_URL)._replace(path=f"/{note.read_text()}").geturl()


def administer(statement):
    with psycopg.connect(processes.DATABASE_URL, autocommit=True) as server:
        server.execute(statement)


def run(site, *arguments):
    """Seconds, CPU seconds and the largest process's peak in MB, for the whole command with its start-up."""
    started = time.perf_counter()
    process = site.start(*arguments)
    _, status, usage = os.wait4(process.popen.pid, 0)
    process.popen.returncode = os.waitstatus_to_exitcode(status)
    if status:
        raise SystemExit(process.output)
    seconds = time.perf_counter() - started
    return {"index": seconds, "cpu": usage.ru_utime + usage.ru_stime, "index_memory": usage.ru_maxrss * 1024 / 1e6}


def bare_encoder(documents):
    """The number of windows, and the time that the loaded encoder takes for them, scaled up from a sample."""
    from django.conf import settings

    from policies import indexing
    from policies.passages import embeddings

    embedder = embeddings.load(settings.EMBEDDING_MODEL).embedder
    texts, digests = [], []
    for name, text in documents.items():
        prepared = indexing.prepare(text.encode(), name)
        for passage in prepared.passages:
            source = embeddings.Source(prepared.title, passage.headings, passage.text)
            texts += source.window_texts()
            digests.append(source.digest)
    if len(set(digests)) < len(digests):
        raise SystemExit("The handbook repeats a passage, which would flatter the index time.")
    sample = random.Random(0).sample(texts, min(len(texts), BASELINE_WINDOWS))
    started, cpu, scale = time.perf_counter(), time.process_time(), len(texts) / len(sample)
    embedder.passages(sample)
    seconds, cpu = time.perf_counter() - started, time.process_time() - cpu
    return {"windows": len(texts), "bare": seconds * scale, "bare_cpu": cpu * scale}


def index(site, documents):
    figures = site.folder / "indexed.json"
    if figures.exists():
        run(site, "reindex_policies")
        return json.loads(figures.read_text()) | {"reused": True}
    if site.data_dir.exists():
        raise SystemExit(f"{site.folder} holds an unfinished run, which would flatter the index time; delete it.")
    # First, so that a model's download is not timed.
    bare = bare_encoder(documents)
    (site.folder / "policies").mkdir(exist_ok=True)
    for name, text in documents.items():
        (site.folder / "policies" / name).write_text(text, encoding="utf-8")
    (site.folder / "people.csv").write_text(f"employee_id,name\n{READER},Benchmark Reader\n")
    run(site, "import_employees", "people.csv")
    measured = bare | run(site, "import_policies", "policies")
    figures.write_text(json.dumps(measured))
    return measured | {"reused": False}


def answer(site, questions):
    """A new server has cached no question, and none is asked twice."""
    started = time.perf_counter()
    server = site.serve()
    ready = time.perf_counter() - started
    seconds, outcomes = [], Counter()
    for question in questions:
        conversation = site.api(READER, "conversations/", {})
        started = time.perf_counter()
        reply = site.api(READER, f"conversations/{conversation['id']}/messages/?wait=60", {"text": question})
        seconds.append(time.perf_counter() - started)
        if not reply["outcome"]:
            raise SystemExit(f"{question!r} got no answer: {reply}\n{server.output}")
        outcomes[reply["outcome"]] += 1
    peak = re.search(r"VmHWM:\s*(\d+)", Path(f"/proc/{server.popen.pid}/status").read_text())
    p50, p95 = np.percentile(seconds, [50, 95])
    return {"ready": ready, "p50": p50, "p95": p95, "memory": int(peak[1]) * 1024 / 1e6, "outcomes": outcomes}


def measure(pages, options):
    from django.conf import settings

    documents, questions = handbook.generate(pages, options.seed)
    questions = random.Random(options.seed).sample(questions, min(options.questions, len(questions)))
    with ExitStack() as cleanup:
        root = options.keep or Path(cleanup.enter_context(tempfile.TemporaryDirectory(prefix="hrassist-speed-")))
        folder = root.resolve() / f"{'postgresql' if processes.DATABASE_URL else 'sqlite'}-{pages}-{options.seed}"
        folder.mkdir(parents=True, exist_ok=True)
        environment = {
            "DATABASE_URL": database(folder, cleanup, options.keep),
            "HRASSIST_EMBEDDING_MODEL": settings.EMBEDDING_MODEL,
        }
        site = processes.Installation(folder, environment, processes.HRASSIST, cleanup)
        return {"pages": pages} | index(site, documents) | answer(site, questions)


def scanned(pages, seed):
    """The first pages of the handbook, printed and scanned at 200 dpi."""
    documents, _ = handbook.generate(2 * pages, seed)
    styles, printed, output = getSampleStyleSheet(), BytesIO(), BytesIO()
    lines = filter(None, "\n".join(documents.values()).splitlines())
    story = [Paragraph(escape(line.lstrip("# ")), styles["Heading2" if line[0] == "#" else "Normal"]) for line in lines]
    SimpleDocTemplate(printed).build(story)
    first, *rest = [page.render(200 / 72).to_pil().convert("L") for page in islice(PdfDocument(printed), pages)]
    first.save(output, "PDF", save_all=True, append_images=rest, resolution=200)
    return output.getvalue(), 1 + len(rest)


def report_scan(pages, seed):
    with ExitStack() as cleanup:
        folder = Path(cleanup.enter_context(tempfile.TemporaryDirectory(prefix="hrassist-speed-")))
        site = processes.Installation(folder, {"DATABASE_URL": ""}, processes.HRASSIST, cleanup)
        data, pages = scanned(pages, seed)
        (folder / "scan.pdf").write_bytes(data)
        run(site, "migrate")
        result = run(site, "import_policies", "scan.pdf")
    print(
        f"\nA scan of {pages} pages: {result['index'] / pages:.1f} s and {result['cpu'] / pages:.1f} s of CPU a page, "
        f"with a peak of {result['index_memory']:.0f} MB."
    )


def report(results):
    def beside_smallest(result, key, form):
        return f"{form.format(result[key])} ({result[key] / results[0][key]:.2f}x)"

    for result in results:
        result["page"] = 1000 * result["index"] / result["pages"]
        result["page_cpu"] = 1000 * result["cpu"] / result["pages"]
    rows = {
        "Windows": lambda r: f"{r['windows']:,}",
        "Bare encoder": lambda r: f"{r['bare']:.1f} s",
        "Index (x the bare encoder)": lambda r: f"{r['index']:.1f} s ({r['index'] / r['bare']:.2f}x)",
        "Bare encoder, CPU": lambda r: f"{r['bare_cpu']:.1f} s",
        "Index, CPU (x the bare encoder)": lambda r: f"{r['cpu']:.1f} s ({r['cpu'] / r['bare_cpu']:.2f}x)",
        "Index, peak memory": lambda r: f"{r['index_memory']:.0f} MB",
        "Index figures are from": lambda r: "an earlier run" if r["reused"] else "this run",
        "Index, a page (x the smallest)": lambda r: beside_smallest(r, "page", "{:.0f} ms"),
        "Index, CPU a page (x the smallest)": lambda r: beside_smallest(r, "page_cpu", "{:.0f} ms"),
        "Server start (x the smallest)": lambda r: beside_smallest(r, "ready", "{:.1f} s"),
        "Answer p50 (x the smallest)": lambda r: beside_smallest(r, "p50", "{:.2f} s"),
        "Answer p95 (x the smallest)": lambda r: beside_smallest(r, "p95", "{:.2f} s"),
        "Peak memory (x the smallest)": lambda r: beside_smallest(r, "memory", "{:.0f} MB"),
        "Outcomes": lambda r: ", ".join(f"{count} {name}" for name, count in r["outcomes"].most_common()),
    }
    print(f"{'PostgreSQL' if processes.DATABASE_URL else 'SQLite'}, {len(os.sched_getaffinity(0))} cores\n")
    print_table(
        ["", *(f"{result['pages']:,} pages" for result in results)],
        [[label, *map(cell, results)] for label, cell in rows.items()],
    )


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--pages", nargs="+", type=int, default=[200, 5000], help="sizes, at 500 words a page")
    parser.add_argument("--questions", type=int, default=60, help="how many to ask at each size")
    parser.add_argument("--scanned", type=int, default=10, metavar="PAGES", help="the size of a scan; 0 for none")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--keep", type=Path, metavar="FOLDER", help="keep the indexed data here, and reuse it")
    options = parser.parse_args()
    if min(*options.pages, options.questions) < 1:
        parser.error("Pages and questions must be at least 1.")
    if os.environ.get("HRASSIST_EMBEDDING_MODEL", "").startswith("openai:"):
        parser.error("This measures local models; unset HRASSIST_EMBEDDING_MODEL.")
    start_django()
    report([measure(pages, options) for pages in sorted(set(options.pages))])
    if options.scanned:
        report_scan(options.scanned, options.seed)


if __name__ == "__main__":
    main()
