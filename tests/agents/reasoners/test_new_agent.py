"""The examples in docs/reference/extending.md, run as they are printed."""

import os
import re
import subprocess
import sys
from pathlib import Path
from unittest.mock import Mock

import pytest
from django.core.exceptions import ImproperlyConfigured

from agents.loop import proposals
from agents.services import ask
from agents.tools import registry
from agents.tools.base import Agent
from hrassist.config import env
from tests.scripted_model import call, calls, show

PAGE = Path(__file__).parents[3] / "docs" / "reference" / "extending.md"
FACILITIES, HOT_DESK = re.findall(r"```python\n(.*?)```", PAGE.read_text("utf-8"), re.DOTALL)
QUESTION = "On which floor will I find my desk?"


@pytest.fixture(autouse=True)
def facilities(monkeypatch):
    module = {"__name__": "facilities"}
    exec(FACILITIES, module)
    monkeypatch.setattr(registry, "AGENTS", [*registry.AGENTS, module["AGENT"]])


def test_the_built_in_reasoner_routes_to_the_new_agent_and_still_to_the_others(cast):
    run = ask(cast.employee.user, QUESTION)
    assert (run.reasoner, run.answer) == ("builtin", "Your desk is on floor 14.")
    assert run.steps.get(action="find_desk").agent == "facilities"
    assert "12 days" in ask(cast.employee.user, "How much annual leave do I have?").answer


def test_a_model_is_offered_the_new_agent_and_can_call_it(cast, model):
    model.script(calls(call("find_desk")), show())
    run = ask(cast.colleague.user, QUESTION)
    assert (run.reasoner, run.answer) == ("model", "Your desk is on floor 15.")
    assert "facilities (find_desk): Knows the seating plan" in model.messages[0]["content"]
    assert "find_desk" in [tool["function"]["name"] for tool in model.requests[0].body["tools"]]


def test_the_hot_desk_is_prefilled_amended_and_booked_only_after_a_yes(cast, monkeypatch):
    models = Mock()
    bookings = models.Booking.objects
    bookings.filter().count.return_value = 0
    monkeypatch.setitem(sys.modules, "hotdesk.models", models)
    exec(HOT_DESK, {"__name__": "hotdesk.loop_hooks"})
    first = ask(cast.employee.user, "Book me a hot desk on floor 2 for 5 March")
    assert re.match(r"Book a desk on floor 2 on \d{4}-03-05", first.answer), first.answer
    second = ask(cast.employee.user, "make it 6 March 2099", first.conversation)
    bookings.create.assert_not_called()
    assert proposals.confirm(second.proposal, 1).answer == "Your desk is booked."
    bookings.create.assert_called_once_with(employee=cast.employee, day="2099-03-06", floor=2)


def test_an_agent_cannot_take_the_names_of_another():
    def find_desk(context, details):
        raise AssertionError

    with pytest.raises(ImproperlyConfigured, match="'desks' must rename 'find_desk': the agent 'facilities' has"):
        registry.register(Agent("desks", "", [], actions=[find_desk]))
    with pytest.raises(ImproperlyConfigured, match="already an agent named 'facilities'"):
        registry.register(Agent("facilities", "", []))


@pytest.mark.parametrize("name", ["no_such_package", "no_such.package", "/srv/hotdesk", ".hotdesk", "hrassist.errors"])
def test_an_added_app_must_be_a_package(name, monkeypatch):
    monkeypatch.setenv("HRASSIST_APPS", name)
    with pytest.raises(ImproperlyConfigured, match="HRASSIST_APPS takes names of Python packages"):
        env.packages("HRASSIST_APPS")


MODELS = """
from django.db import models

class Booking(models.Model):
    employee = models.ForeignKey("employees.Employee", models.CASCADE)
    day = models.DateField()
    floor = models.IntegerField()

class Forgotten(models.Model):
    pass
"""
START = """
import django
django.setup()
from django.core.management import call_command
from agents.tools import registry
call_command("check")
print(registry.agent_of("book_desk"))
"""


def test_a_package_is_loaded_from_the_environment_and_warned_of_its_undeclared_table(tmp_path):
    [holdings] = re.findall(r"HOLDINGS = .*", PAGE.read_text("utf-8"))
    imports = "from hotdesk.models import Booking\nfrom hrassist.access.privacy.register import Holding\n"
    files = {"__init__": "", "models": MODELS, "loop_hooks": HOT_DESK, "personal_data": imports + holdings}
    (tmp_path / "hotdesk").mkdir()
    for name, code in files.items():
        (tmp_path / "hotdesk" / f"{name}.py").write_text(code, "utf-8")
    environment = os.environ | {
        "DJANGO_SETTINGS_MODULE": "hrassist.settings",
        "HRASSIST_APPS": "hotdesk",
        "HRASSIST_DATA_DIR": str(tmp_path / "data"),
        "PYTHONPATH": str(tmp_path),
    }
    command = [sys.executable, "-c", START]
    done = subprocess.run(command, env=environment, cwd=PAGE.parents[2], capture_output=True, text=True, check=False)
    assert done.stdout.split()[-1:] == ["hotdesk"], done.stderr
    assert re.findall(r"leave out the table (\S+)\.", done.stderr) == ["hotdesk.Forgotten"]
