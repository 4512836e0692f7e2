"""`COMMAND` is `hrassist`, noting each encoder call in the file LOAD_ENCODER_CALLS. `replay` repeats them."""

import json
import os
import runpy
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from hrassist.ml.encoders.runtime import Encoder

CHECKOUT = Path(__file__).resolve().parents[2]
# Sites run in folders of their own, from where a checkout's packages cannot be imported.
_START = f"import sys; sys.path.insert(0, {str(CHECKOUT)!r}); from tests.load.recording import main; main()"
COMMAND = [sys.executable, "-c", _START]


def replay(lines):
    """The seconds that the calls take with nothing around them, on every core."""
    calls = [json.loads(line) for line in lines]
    loaded = {(name, task): Encoder(name, task) for name, task in {tuple(call[:2]) for call in calls}}
    with ThreadPoolExecutor(len(os.sched_getaffinity(0))) as pool:
        started = time.perf_counter()
        list(pool.map(lambda call: loaded[call[0], call[1]].run(*call[2:]), calls))
        return time.perf_counter() - started


def main():
    load, run = Encoder.__init__, Encoder.run
    notes = os.open(os.environ["LOAD_ENCODER_CALLS"], os.O_WRONLY | os.O_APPEND)

    def load_named(self, name, task):
        load(self, name, task)
        self.named = (name, task)

    def run_noted(self, ids, types):
        os.write(notes, f"{json.dumps([*self.named, list(ids), list(types)])}\n".encode())
        return run(self, ids, types)

    Encoder.__init__, Encoder.run = load_named, run_noted
    runpy.run_path(str(CHECKOUT / "manage.py"), run_name="__main__")
