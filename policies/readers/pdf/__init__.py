"""PDF. A child process extracts positioned text; the structure is then inferred from where and how it is set."""

import json
import subprocess
import sys
from collections.abc import Iterator
from itertools import groupby
from pathlib import Path
from tempfile import TemporaryFile
from typing import Any

from hrassist.errors import Refusal
from policies.readers.blocks import NoText, Reading
from policies.readers.pdf.columns import in_reading_order
from policies.readers.pdf.grids import mark_grids
from policies.readers.pdf.headers_and_footers import (
    drop_running_lines,
    without_contents,
    without_continued_headings,
    without_cover_boilerplate,
)
from policies.readers.pdf.ligatures import mend_ligatures
from policies.readers.pdf.lines import Page, body_size, page_from
from policies.readers.pdf.structure import Bookmark, blocks_from_lines
from policies.readers.scans import IN_FULL, Recognition, recognise
from policies.readers.tables import Budget

MEGABYTE = 1024**2
LIMITS = {
    "pages": 20_000,
    "characters": 50_000_000,
    "stream_bytes": 50 * MEGABYTE,
    "unpacked_bytes": 500 * MEGABYTE,
    "memory_bytes": 768 * MEGABYTE,
    "page_seconds": 10,
    "seconds": 600,
}
MAX_NAMED_RANGES = 20
EXTRACTOR = Path(__file__).with_name("extract.py")
COPIER = Path(__file__).with_name("pages_only.py")
COPY_SECONDS = 30

_CAUSES = {
    "encrypted": "is encrypted; upload a copy that opens without a password",
    "damaged": "is damaged and cannot be read as a PDF",
    "pages": "has more than the limit of {pages:,} pages",
    "characters": "has more than the limit of {characters:,} characters",
    "unpacked": "unpacks past the limit of {stream} MB for one part or {total} MB in all",
    "stopped": "is damaged, or needs more time or memory to read than the limit allows",
}


def read(data: bytes, filename: str, recognition: Recognition = IN_FULL) -> Reading:
    if b"%PDF-" not in data[:1024]:
        raise Refusal(f"{filename} is not a PDF, although its name says so.")
    pages: list[Page] = []
    bookmarks: list[Bookmark] = []
    scans: list[int] = []
    for record in _extract(data, filename):
        if "bookmark" in record:
            bookmarks.append(Bookmark(record["bookmark"], record["page"], record["level"]))
        else:
            pages.append(page_from(record, len(pages) + 1))
            scans += [len(pages)] if record["scan"] else []
    recognised = recognise(data, scans, filename, recognition)
    for number, record in recognised.items():
        pages[number - 1] = page_from(record, number)
    unread = [number for number in scans if not pages[number - 1].lines]
    mend_ligatures(pages)
    budget = Budget(filename)
    for page in pages:
        mark_grids(page, budget)
    size = body_size(line for page in pages for line in page.lines)
    drop_running_lines(pages, size)
    if scans and not any(page.lines for page in pages):
        raise NoText(f"{filename} is a scan or a picture in which no text could be recognised.")
    lines, listed = without_contents(without_cover_boilerplate(in_reading_order(pages), size))
    return Reading(
        "",
        blocks_from_lines(without_continued_headings(lines), bookmarks, filename, listed),
        _scan_warnings(unread, filename),
        pages_without_text=tuple(unread),
        recognised_pages=tuple(sorted({*scans} - {*unread})),
        recognition_doubts=tuple(
            (number, doubt) for number, record in recognised.items() for doubt in record["doubts"]
        ),
    )


def pages_only(data: bytes) -> bytes | None:
    """A copy without comments, attachments, metadata or earlier revisions. None if it cannot be made."""
    command = [sys.executable, "-P", str(COPIER)]
    try:
        return subprocess.run(command, input=data, capture_output=True, timeout=COPY_SECONDS, check=True).stdout
    except subprocess.SubprocessError:
        return None


def _extract(data: bytes, filename: str) -> Iterator[dict[str, Any]]:
    command = [sys.executable, "-P", str(EXTRACTOR), json.dumps(LIMITS)]
    with TemporaryFile() as output:
        try:
            subprocess.run(
                command, input=data, stdout=output, stderr=subprocess.DEVNULL, timeout=LIMITS["seconds"], check=True
            )
        except subprocess.SubprocessError as error:
            raise _refusal("stopped", filename) from error
        output.seek(0)
        for record in map(json.loads, output):
            if "refused" in record:
                raise _refusal(record["refused"], filename)
            yield record


def _refusal(cause: str, filename: str) -> Refusal:
    stream, total = LIMITS["stream_bytes"] // MEGABYTE, LIMITS["unpacked_bytes"] // MEGABYTE
    return Refusal(f"{filename} {_CAUSES[cause].format(stream=stream, total=total, **LIMITS)}.")


def _scan_warnings(scans: list[int], filename: str) -> tuple[str, ...]:
    if len(scans) <= 1:
        return tuple(
            f"Page {page} of {filename} is a scan or a picture in which no text was recognised." for page in scans
        )
    runs = [[page for _, page in run] for _, run in groupby(enumerate(scans), key=lambda pair: pair[1] - pair[0])]
    named = ", ".join(f"{run[0]}–{run[-1]}" if run[1:] else str(run[0]) for run in runs[:MAX_NAMED_RANGES])
    if others := sum(map(len, runs[MAX_NAMED_RANGES:])):
        named += f" and {others} more"
    return (f"Pages {named} of {filename} are scans or pictures in which no text was recognised.",)
