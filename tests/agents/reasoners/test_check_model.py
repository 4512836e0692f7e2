import re

import pytest
from django.core.management import call_command

from hrassist.errors import Refusal
from hrassist.ml.llm import breaker, client, probing, servers
from hrassist.ml.llm.faults import Fault, Reach
from tests.scripted_model import call, calls, completion, error

READY = completion("ready")
LOOK_UP = calls(call("look_up", room="attic"))


def report(request):
    return calls(call("report", word=re.search(r"is (\w+)\.", request.body["messages"][-1]["content"])[1]))


def reading(kept, counts=True):
    """A server that sees only the words that `kept` leaves."""

    def reply(request):
        words = kept(request.body["messages"][-1]["content"].split())
        answer = completion(words[4])
        answer.body["usage"] = {"prompt_tokens": len(words)} if counts else None
        return answer

    return reply


def test_a_working_model_passes_and_ends_an_outage(each_provider, capsys):
    breaker.record(servers.current(), Fault("It was down.", Reach.SERVER))
    each_provider.script(READY, LOOK_UP, report, reading(list))
    call_command("check_model")
    assert capsys.readouterr().out.count(": ok") == 3
    assert not breaker.outage(servers.current())


def test_a_wrong_key_stops_the_check(model):
    model.script(error(401))
    with pytest.raises(Refusal, match="Give it a valid one"):
        call_command("check_model")


def test_what_a_server_takes_is_found_by_trying_and_then_kept(model, capsys):
    written = completion('{"calls": [{"tool": "look_up", "arguments": {}}]}')
    ignores_tools, no = completion("Done."), error(400)
    model.script(no, no, READY, ignores_tools, no, written, report, reading(list), READY)
    call_command("check_model")
    assert "through JSON output" in capsys.readouterr().out
    client.complete([{"role": "user", "content": "Hello"}], probing.TOOLS)
    assert set(model.requests[-1].body) == {"model", "messages", "response_format"}
    assert model.requests[-1].body["response_format"] == {"type": "json_object"}


def test_a_server_that_rejects_the_result_of_its_own_call_is_not_ready(model, settings, capsys):
    settings.MODEL_TOOLS = "native"
    model.script(READY, LOOK_UP, error(400, "A field is missing."), reading(list))
    with pytest.raises(Refusal, match=r"Fix: tool calls\."):
        call_command("check_model")
    assert "The provider said: “A field is missing.”" in capsys.readouterr().out


@pytest.mark.parametrize(
    "server",
    [
        reading(lambda words: words[-2000:], counts=False),
        reading(lambda words: words[:1000] + words[-1000:]),
        error(400, code="context_length_exceeded"),
    ],
)
def test_a_small_window_is_found_even_if_the_server_hides_it(model, capsys, server):
    model.script(READY, LOOK_UP, report, server)
    with pytest.raises(Refusal, match=r"Fix: context size\."):
        call_command("check_model")
    assert "HRASSIST_MODEL_CONTEXT_TOKENS" in capsys.readouterr().out
