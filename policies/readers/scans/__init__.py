"""Text recognition. A child process reads the pages, so that only a scan loads the models, and their memory returns."""

import json
import os
import subprocess
import sys
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryFile
from typing import Any

from hrassist.errors import Refusal
from policies.readers.scans.sizes import settle_type

MAX_PAGES = 500
_PROJECT = Path(__file__).parents[3]


@dataclass(frozen=True)
class Recognition:
    """Recognising takes seconds a page, so callers can watch it or ask for less."""

    # Read only this many of the scanned pages.
    sample: int | None = None
    on_page: Callable[[], object] = lambda: None


IN_FULL = Recognition()


def recognise(data: bytes, pages: Sequence[int], filename: str, how: Recognition) -> dict[int, dict[str, Any]]:
    """For each of these pages of a PDF, a record like those of `pdf.extract`, with its `doubts` for HR."""
    if len(pages) > MAX_PAGES:
        raise Refusal(f"{filename} has more than the limit of {MAX_PAGES} scanned pages; split it into parts.")
    wanted, records = pages[: how.sample], []
    for record in _run(data, wanted) if wanted else ():
        records.append(record)
        how.on_page()
    if len(records) < len(wanted):
        raise Refusal(
            f"Text recognition stopped at page {wanted[len(records)]} of {filename}, "
            "which is damaged or needs more time or memory than the limit allows."
        )
    settle_type(records)
    return dict(zip(wanted, records, strict=True))


def _run(data: bytes, pages: Sequence[int]) -> Iterator[dict[str, Any]]:
    command = [sys.executable, "-P", "-m", f"{__name__}.process", *map(str, pages)]
    path = os.pathsep.join(filter(None, [str(_PROJECT), os.environ.get("PYTHONPATH")]))
    # Without the first, onnxruntime reports usage to Microsoft.
    environment = os.environ | {"ORT_DISABLE_TELEMETRY": "1", "OPENBLAS_NUM_THREADS": "1", "PYTHONPATH": path}
    with TemporaryFile() as source:
        source.write(data)
        source.seek(0)
        with subprocess.Popen(command, stdin=source, stdout=subprocess.PIPE, env=environment) as child:
            try:
                yield from (json.loads(line) for line in child.stdout or () if line.endswith(b"\n"))
            finally:
                child.kill()
