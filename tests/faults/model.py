"""A scripted model that can hold a call open, which makes "in the middle of a step" certain."""

import re
import threading
import time
from collections import Counter
from contextlib import contextmanager
from datetime import datetime

from tests.scripted_model import ScriptedModel, call, calls, final

ANSWER = "Hello!"


class HoldingModel(ScriptedModel):
    """Replies by what a message asks for. Calls are counted by the reference that a message may end with."""

    request_queue_size = 64

    def __init__(self):
        super().__init__()
        self.calls, self.seconds_per_call = Counter(), 0
        self._released = threading.Event()
        self.release()
        self.script(*[self._reply] * 10_000)

    def hold(self):
        self._released.clear()

    def release(self):
        self._released.set()

    def handle_error(self, request, client_address):
        """The caller was killed."""

    def _reply(self, request):
        asked = next(message["content"] for message in request.body["messages"][::-1] if message["role"] == "user")
        self.calls[reference_in(asked)] += 1
        self._released.wait()
        time.sleep(self.seconds_per_call)
        if leave := re.search(r"Book (.+) off", asked):
            return calls(
                call(
                    "request_leave", start=(day := datetime.strptime(leave[1], "%d %B %Y").date().isoformat()), end=day
                )
            )
        if meeting := re.search(r"Meet Yuna on (.+) at", asked):
            return calls(call("find_meeting_times", people=["Yuna"], start=meeting[1], at="10:00"))
        return final(ANSWER)


def reference_in(text):
    return ["", *re.findall(r"\(ref (\w+)\)", text)][-1]


@contextmanager
def holding_model():
    with HoldingModel() as server:
        threading.Thread(target=server.serve_forever, args=(0.05,), daemon=True).start()
        try:
            yield server
        finally:
            server.release()
            server.shutdown()
