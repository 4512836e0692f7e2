import json
from io import StringIO

import pytest
from django.core.management import call_command

from agents.loop import director
from agents.models import Conversation, Run
from hrassist.errors import Refusal


def ask(*args):
    out = StringIO()
    call_command("ask", *args, stdout=out)
    return out.getvalue()


def test_the_json_is_the_run_as_the_api_returns_it(api):
    printed = json.loads(ask("--as", "E2", "Thank you very much", "--json"))
    assert printed["status"] == "done"
    assert printed == api.get(f"/api/v1/runs/{printed['id']}/").json()


def test_plain_output_is_the_answer_and_its_sources_without_control_characters(cast, monkeypatch):
    citation = {"document": "Site", "section": "Cars", "quote": "Use\nBay\x1b 4."}
    monkeypatch.setattr("agents.services.ask", lambda *args: Run(status="done", answer="Bay 4.", citations=[citation]))
    assert ask("--as", "E2", "Where can I park?") == "Bay 4.\n\nSources:\n[1] Site › Cars\n    “Use Bay 4.”\n"


@pytest.mark.parametrize(("who", "question", "cause"), [("E9", "Hello", "E9"), ("E2", " ", "empty")])
def test_bad_input_is_refused_and_nothing_stored(cast, who, question, cause):
    with pytest.raises(Refusal, match=cause):
        ask("--as", who, question)
    assert not Conversation.objects.exists()


def test_a_failed_run_fails_the_command(cast, monkeypatch):
    monkeypatch.setattr(director, "next_move", lambda scratchpad: 1 / 0)
    with pytest.raises(Refusal, match="went wrong"):
        ask("--as", "E2", "Hello")
    assert Run.objects.get().status == "failed"
