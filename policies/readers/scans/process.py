"""Reads a PDF on standard input, and writes a line of JSON for each page whose number is an argument."""

import json
import os
import signal
import sys
from collections import deque
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import suppress
from typing import Any

import pypdfium2 as pdfium

from policies.readers.scans.engine import Engine
from policies.readers.scans.ink import Image
from policies.readers.scans.page import read_page

# The long side of an A4 page at 200 dpi.
PIXELS = 2340
PAGES_AT_ONCE = min(2, os.cpu_count() or 1)
PAGE_SECONDS = 110
MEMORY_BYTES = 3 * 1024**3


def render(page: pdfium.PdfPage) -> Image:
    """Comments are no part of a policy, so they are not drawn."""
    scale = PIXELS / max(page.get_size())
    picture: Image = page.render(scale, grayscale=True, draw_annots=False, may_draw_forms=False).to_numpy()
    page.close()
    return picture.reshape(picture.shape[:2]).copy()


def _write(record: Future[dict[str, Any]]) -> None:
    print(json.dumps(record.result()), flush=True)
    _allow_a_page()


def _allow_a_page() -> None:
    """The alarm has no handler, so it ends the process even inside a library."""
    if sys.platform != "win32":
        signal.alarm(PAGE_SECONDS)


def main() -> None:
    if sys.platform == "linux":
        import resource

        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
        with suppress(ValueError):  # A lower limit is already in force.
            resource.setrlimit(resource.RLIMIT_DATA, (MEMORY_BYTES, MEMORY_BYTES))
    _allow_a_page()
    data, engine = sys.stdin.buffer.read(), Engine()
    started: deque[Future[dict[str, Any]]] = deque()
    with ThreadPoolExecutor(PAGES_AT_ONCE) as pool:
        for number in map(int, sys.argv[1:]):
            # PDFium is not thread-safe, and keeps every picture that it has unpacked until the document is closed.
            with pdfium.PdfDocument(data) as document:
                started.append(pool.submit(read_page, render(document[number - 1]), engine))
            if len(started) > PAGES_AT_ONCE:
                _write(started.popleft())
        while started:
            _write(started.popleft())


if __name__ == "__main__":
    main()
