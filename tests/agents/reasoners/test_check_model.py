import re

import pytest
from django.core.management import call_command

from hrassist.errors import Refusal
from hrassist.ml.llm import breaker
from hrassist.ml.llm.faults import Fault, Reach
from tests.scripted_model import call, calls, completion, error

READY = completion("ready")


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
    breaker.record(Fault("It was down.", Reach.SERVER))
    each_provider.script(READY, report, reading(list))
    call_command("check_model")
    assert capsys.readouterr().out.count(": ok") == 3
    assert not breaker.cause()


def test_a_wrong_key_stops_the_check(model):
    model.script(error(401))
    with pytest.raises(Refusal, match="Set a valid one"):
        call_command("check_model")


def test_a_server_that_ignores_tools_is_told_to_use_json(model, capsys):
    model.script(READY, completion("Done."), reading(list))
    with pytest.raises(Refusal, match=r"Fix: tool calls\."):
        call_command("check_model")
    assert "HRASSIST_MODEL_TOOLS=json" in capsys.readouterr().out


@pytest.mark.parametrize(
    "server",
    [
        reading(lambda words: words[-2000:], counts=False),
        reading(lambda words: words[:1000] + words[-1000:]),
        error(400, code="context_length_exceeded"),
    ],
)
def test_a_small_window_is_found_even_if_the_server_hides_it(model, capsys, server):
    model.script(READY, report, server)
    with pytest.raises(Refusal, match=r"Fix: context size\."):
        call_command("check_model")
    assert "HRASSIST_MODEL_CONTEXT_TOKENS" in capsys.readouterr().out
