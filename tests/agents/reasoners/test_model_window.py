import copy

import pytest

from agents.reasoners.model import tokens, window
from hrassist.ml.llm.replies import ModelFailure

SYSTEM = {"role": "system", "content": "Answer from the handbook."}
QUESTION = {"role": "user", "content": "<message>Can I bring a dog?</message>"}
PASSAGES = "\n\n".join(f"[{number}] Guide\n" + "Dogs stay on a lead. " * 50 for number in range(1, 7))


def turn(word, length):
    said = {"user": word, "assistant": "word " * length}
    return [{"role": role, "content": content, "is_history": True} for role, content in said.items()]


def work(tool, text):
    call = {"id": tool, "type": "function", "function": {"name": tool, "arguments": "{}"}}
    return [
        {"role": "assistant", "content": "", "tool_calls": [call]},
        {
            "role": "tool",
            "tool_call_id": tool,
            "content": f"<data>{text}</data>",
            "is_search": tool == "search_policies",
        },
    ]


@pytest.fixture(autouse=True)
def small_window(settings):
    settings.MODEL_CONTEXT_TOKENS = 2048


def test_a_prompt_that_fits_is_sent_as_it_is():
    messages = [SYSTEM, *turn("first", 50), QUESTION]
    prompt = window.fit(messages, [])
    assert (prompt.messages, prompt.trimmed) == (messages, "")


def test_the_oldest_turn_goes_first():
    rest = [*turn("second", 900), QUESTION, *work("search_policies", "[1] Guide\nYes.\n\n[2] Guide\nNo.")]
    prompt = window.fit([SYSTEM, *turn("first", 900), *rest], [])
    assert prompt.messages == [SYSTEM, *rest]
    assert "earlier turns left out: 1" in prompt.trimmed


def test_then_the_lowest_ranked_passages_go():
    messages = [SYSTEM, *turn("first", 5), QUESTION, *work("search_policies", PASSAGES)]
    given = copy.deepcopy(messages)
    system, question, _, result = window.fit(messages, []).messages
    assert (system, question, messages) == (SYSTEM, QUESTION, given)
    assert "[5] Guide" in result["content"] and "[6] Guide" not in result["content"]
    assert result["content"].endswith("</data>")


@pytest.mark.parametrize("separator", ["\n", " "])
def test_a_long_observation_is_cut_between_figures_and_says_so(separator):
    messages = [SYSTEM, QUESTION, *work("query_records", separator.join(["1,234.56"] * 5000))]
    prompt = window.fit(messages, [])
    assert prompt.messages[:3] == messages[:3]
    assert prompt.messages[3]["content"].endswith(f"{separator}1,234.56{window.CUT}</data>")
    assert tokens.in_prompt(prompt.messages, []) == prompt.size <= window.room() < 2048


def test_a_question_that_cannot_fit_is_not_cut():
    with pytest.raises(ModelFailure, match="HRASSIST_MODEL_CONTEXT_TOKENS"):
        window.fit([SYSTEM, {"role": "user", "content": "休" * 1500}], [])


@pytest.mark.parametrize("text", ["年次有給休暇", "отпуск", "छुट्टी", "20251231"])
def test_other_scripts_and_digits_count_at_least_a_token_each(text):
    assert tokens.in_text(text) >= len(text)
