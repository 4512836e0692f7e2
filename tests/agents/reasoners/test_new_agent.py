"""The example in docs/reference/extending.md, run as it is printed."""

import re
from pathlib import Path

import pytest

from agents.services import ask
from agents.tools import registry
from tests.scripted_model import call, calls, show

PAGE = Path(__file__).parents[3] / "docs" / "reference" / "extending.md"
QUESTION = "On which floor will I find my desk?"


@pytest.fixture(autouse=True)
def facilities(monkeypatch):
    [code] = re.findall(r"```python\n(.*?)```", PAGE.read_text("utf-8"), re.DOTALL)
    module = {"__name__": "facilities"}
    exec(code, module)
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
