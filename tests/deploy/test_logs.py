import io
import json
import logging
import subprocess
import sys
import textwrap

import pytest
from django.db import OperationalError
from django.test import Client

from agents.loop import director, runner
from agents.models import Conversation, Run
from hrassist.access.logins import services
from hrassist.config import logs
from hrassist.errors import Refusal
from hrassist.ml.encoders import ModelUnavailable
from hrassist.system.running import periodic

QUESTION = "Is my zibeline allowance taxed?"


@pytest.fixture
def log():
    """Returns the entries so far. None of them may name the cast's employee or quote the question."""
    handler = logging.StreamHandler(stream := io.StringIO())
    handler.setFormatter(logs.JsonFormatter())

    def entries():
        assert not [mark for mark in ("zibeline", "Whitlock") if mark in stream.getvalue()], stream.getvalue()
        return [json.loads(line) for line in stream.getvalue().splitlines()]

    logging.root.addHandler(handler)
    yield entries
    logging.root.removeHandler(handler)


@pytest.fixture
def run(cast):
    return Run.objects.create(conversation=Conversation.objects.create(user=cast.employee.user), text=QUESTION)


def test_a_failing_run_logs_its_id_and_where_it_failed_but_not_who_asked_what(log, run, monkeypatch):
    def stumble(pad):
        name = pad.run.conversation.user.name
        logging.getLogger("library").warning(f"Odd input from {name}")
        logging.getLogger("library").warning("Cannot split %r", pad.run.text)
        try:
            int(pad.run.text)
        except ValueError as error:
            raise LookupError(name) from error

    monkeypatch.setattr(director, "next_move", stumble)
    assert runner.run_inline(run).status == "failed"

    composed, templated, failure = log()
    assert (composed["message"], templated["message"]) == ("[withheld]", "Cannot split '[withheld]'")
    assert {entry["run_id"] for entry in log()} == {str(run.pk)}
    assert [cause["type"] for cause in failure["exceptions"]] == ["LookupError", "ValueError"]
    assert failure["exceptions"][0]["frames"][-1].endswith("in stumble")


def test_an_exception_that_leaves_the_step_takes_the_run_id_along(log, run):
    with pytest.raises(OperationalError) as caught, logs.about_run(run.pk):
        raise OperationalError(QUESTION)
    logging.getLogger("celery.app.trace").error("Task raised: %(exc)s", {"exc": QUESTION}, exc_info=caught.value)
    logging.getLogger("agents").error("Later.")

    assert [entry.get("run_id") for entry in log()] == [str(run.pk), None]


def test_a_failing_page_logs_its_route_and_not_its_path(log, db, monkeypatch):
    monkeypatch.setattr(services, "open_password_link", int)

    assert Client(raise_request_exception=False).get("/set-password/zibeline/").status_code == 500
    assert log()[-1]["route"] == "set-password/<str:secret>/"


@pytest.mark.parametrize(
    ("error", "said"),
    [
        (Refusal("Tariq Whitlock has no manager."), "Refusal"),
        (FileNotFoundError(2, "No such file", "/drop/Whitlock.pdf"), "FileNotFoundError"),
        (ModelUnavailable("The model is not on this machine."), "The model is not on this machine."),
    ],
)
def test_our_own_messages_repeat_an_error_only_if_it_cannot_name_anyone(log, error, said):
    def job():
        raise error

    periodic.attempt("Tidying", job)

    assert log()[0]["message"] == f"Tidying failed. {said}"


def test_warnings_and_uncaught_exceptions_go_through_the_same_log():
    script = """
        import logging, sys, threading, warnings
        from hrassist.config import logs
        logging.basicConfig()
        logging.root.handlers[0].setFormatter(logs.JsonFormatter())
        logs.capture_the_rest()
        warnings.warn(sys.argv[1])
        (thread := threading.Thread(target=int, args=sys.argv[1:])).start()
        thread.join()
        float(sys.argv[1])
    """
    command = [sys.executable, "-c", textwrap.dedent(script), QUESTION]
    ended = subprocess.run(command, capture_output=True, text=True, timeout=60)

    assert [json.loads(line)["level"] for line in ended.stderr.splitlines()] == ["warning", "error", "error"]
    assert (ended.returncode, "zibeline" in ended.stderr) == (1, False)
