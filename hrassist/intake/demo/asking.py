"""Puts the demo's questions through the running assistant, so that the dashboard and the review queue have content."""

import logging
import threading
import tomllib
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import timedelta
from importlib import import_module
from typing import Any

from django.db import connection
from django.utils import timezone
from django.utils.module_loading import import_string

from hrassist.access.logins import services as accounts
from hrassist.employees.models import Employee
from hrassist.errors import Refusal
from hrassist.intake.demo.loading import DATA
from hrassist.models import DemoLoad
from hrassist.system.running import periodic

logger = logging.getLogger(__name__)

POLL_SECONDS = 0.2


@contextmanager
def in_background() -> Iterator[None]:
    stop = threading.Event()

    def work() -> None:
        periodic.attempt("Asking the demo's questions", lambda: ask_remaining(stop))
        connection.close()

    thread = threading.Thread(target=work, name="demo-questions", daemon=True)
    thread.start()
    try:
        yield
    finally:
        stop.set()
        thread.join(5)


def conversations() -> list[dict[str, Any]]:
    return tomllib.loads((DATA / "questions.toml").read_text("utf-8"))["conversations"]


def ask_remaining(stop: threading.Event) -> None:
    """One at a time, so that a visitor never queues behind them. Each is claimed first, so none is asked twice."""
    for number, script in enumerate(conversations()):
        if not stop.is_set() and DemoLoad.objects.filter(questions_asked=number).update(questions_asked=number + 1):
            try:
                _converse(script, stop)
            except (Refusal, Employee.DoesNotExist) as problem:
                # A visitor has paused the assistant, or changed the records.
                logger.info("A demo question was left out: %s", problem)


def _converse(script: dict[str, Any], stop: threading.Event) -> None:
    # By name, because this package never imports the ones that build on it.
    services = import_module("agents.services")
    user = accounts.account_for(Employee.objects.get(employee_id=script["by"]))
    conversation, today = services.start_conversation(user), timezone.localdate()
    day = today + timedelta(weeks=6, days=2 - today.weekday())
    run = None
    for turn in script["turns"]:
        text = turn.format(day=f"{day.day} {day:%B %Y}")
        run = (run and _press(run, text)) or services.send_message(conversation, text)
        while not run.is_finished:
            if stop.wait(POLL_SECONDS):
                return
            run.refresh_from_db()
    if "thumb" in script:
        services.rate(run, script["thumb"])


def _press(run: Any, label: str) -> Any:
    """The turn that the button with this label makes, if the run has such a button."""
    for number, choice in enumerate(import_string("agents.core.steps.choices_of")(run), 1):
        if choice.label == label:
            return import_string("agents.services.choose")(run, number)
    for proposal in run.proposals.all():
        for number, option in enumerate(proposal.options, 1):
            if option["label"] == label:
                return import_string("agents.loop.proposals.confirm")(proposal, number)
    return None
