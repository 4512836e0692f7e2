"""Our policy search beside plain retrieval: 400-token chunks and nearest vectors, with the same readers and encoder.

Each folder holds policies/ and cases.jsonl, one JSON object a line. A case counts if its `kind` is "policy", `turns`
holds one question, and `evidence` lists phrases. A passage is right when it contains one of those phrases.
"""

import argparse
import io
import json
import re
from pathlib import Path

import numpy as np

from tests.benchmarks.scratch import print_table, start_django

CHUNK_TOKENS = 400


def read_cases(folder):
    lines = (folder / "cases.jsonl").read_text(encoding="utf-8").splitlines()
    cases = [json.loads(line) for line in lines if line.strip()]
    return [case for case in cases if case["kind"] == "policy" and case.get("evidence") and len(case["turns"]) == 1]


def plain(text):
    return " ".join(re.findall(r"[^\W_]+", text.casefold()))


def place(case, passages):
    """Where the first right passage stands, from 1; None if none is right."""
    phrases = [plain(phrase) for phrase in case["evidence"]]
    return next((at for at, text in enumerate(passages, 1) if any(phrase in plain(text) for phrase in phrases)), None)


def fixed_chunks():
    """Headings stay where they stand in the text. The encoder reads as much of a chunk as its own limit allows."""
    from django.conf import settings

    from hrassist.ml.encoders import cache, tokens
    from policies import readers
    from policies.models import Version
    from policies.passages import embeddings

    is_remote = settings.EMBEDDING_MODEL.startswith(embeddings.REMOTE)
    counter = settings.BASE_ENCODER if is_remote else settings.EMBEDDING_MODEL
    tokenizer = tokens.TextTokenizer(cache.prepare(counter) / cache.TOKENIZER)
    for version in Version.objects.searchable().order_by("pk"):
        with version.file.open("rb") as file:
            text = "\n".join(block.text for block in readers.read(file.read(), version.filename).blocks)
        located = tokenizer.locate(text)
        for start in range(0, len(located), CHUNK_TOKENS):
            run = located[start : start + CHUNK_TOKENS]
            yield text[run[0].start : run[-1].end]


def measure(folder, cases, viewer):
    """For each case, the place of the right passage under the baseline and under our search."""
    from django.conf import settings
    from django.core.management import call_command

    from policies import search, services
    from policies.models import Document
    from policies.passages import embeddings

    for document in Document.objects.all():
        services.delete_document(document, actor=None)
    call_command("import_policies", folder / "policies", stdout=io.StringIO(), stderr=io.StringIO())
    embedder = embeddings.load(settings.EMBEDDING_MODEL).embedder
    if notice := search.warm_up() or embeddings.notice():
        raise SystemExit(notice)
    chunks = list(fixed_chunks())
    vectors = embedder.passages(chunks)
    places = []
    for case in cases:
        question = case["turns"][0]
        nearest = np.argsort(-(vectors @ embedder.queries([question])[0]))[:3]
        ours = [hit.passage for hit in search.search(viewer, question, 3)]
        places.append((place(case, [chunks[at] for at in nearest]), place(case, ours)))
    return places


def summary(name, places):
    row, misses = [name, len(places)], []
    for side in zip(*places, strict=True):
        row += [f"{side.count(1) / len(side):.0%}", f"{1 - side.count(None) / len(side):.0%}"]
        misses.append(len(side) - side.count(1))
    baseline, ours = misses
    return [*row, f"{ours}/{baseline}" + (f" = {ours / baseline:.2f}" if baseline else "")]


def make_viewer():
    from django.conf import settings
    from django.core.management import call_command

    from hrassist.access.logins.services import account_for
    from hrassist.employees.access import Viewer
    from hrassist.employees.models import Employee

    call_command("migrate", verbosity=0)
    people = settings.DATA_DIR / "people.csv"
    people.write_text("employee_id,name\nB1,Benchmark Reader\n")
    call_command("import_employees", people, stdout=io.StringIO(), stderr=io.StringIO())
    return Viewer.of(account_for(Employee.objects.get()))


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folders", nargs="+", type=Path, metavar="FOLDER")
    sets = {}
    for folder in parser.parse_args().folders:
        try:
            sets[folder] = read_cases(folder)
        except (OSError, ValueError, KeyError, TypeError) as error:
            parser.error(f"The cases in {folder} cannot be read: {error}")
        if not sets[folder]:
            parser.error(f"{folder} has no policy case with one turn and evidence.")
    start_django()
    from django.core.management import CommandError

    from hrassist.errors import Refusal

    viewer = make_viewer()
    try:
        results = {folder: measure(folder, cases, viewer) for folder, cases in sets.items()}
    except (CommandError, Refusal) as error:
        raise SystemExit(str(error)) from None
    rows = [summary(folder.resolve().name, places) for folder, places in results.items()]
    if len(rows) > 1:
        rows.append(summary("All", [pair for places in results.values() for pair in places]))
    header = ["Set", "Cases", "Baseline first", "Baseline top 3", "Ours first", "Ours top 3", "Misses, ours/baseline"]
    print_table(header, rows)


if __name__ == "__main__":
    main()
