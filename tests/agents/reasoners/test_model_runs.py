"""Whole runs: the real SDK, loop, tools and validator, with only the model's replies scripted."""

import json
import re

import pytest
from django.utils import timezone

from agents.models import Run, Step
from agents.services import ask
from policies import services as policy_services
from tests.scripted_model import KEY, call, calls, completion, error, final, raw_call

HANDBOOK = """# Staff guide

## Bicycles

Employees who cycle to work can claim up to 85 GBP a year for bicycle repairs.

## Selling annual leave

Unused annual leave can be sold. The payment is the monthly salary divided by 20, multiplied by the number of unused
annual leave days.

## Relocation

The relocation grant is 22500 GBP. Relocation claims close on 31 March, and are paid within 30 days.
"""
BALANCE = "How much annual leave do I have?"
READ_BALANCE = call("query_records", "I read the balance.", query={"people": ["me"], "fields": ["annual_leave"]})
READ_PAY = call("query_records", query={"people": ["me"], "fields": ["pay"]})


@pytest.fixture
def user(cast, settings, tmp_path):
    settings.MEDIA_ROOT = tmp_path
    version = policy_services.add_version("guide.md", "guide.md", HANDBOOK.encode(), actor=cast.hr.user)
    policy_services.index_version(version.pk)
    return cast.employee.user


def actions(run):
    """The steps after the screen, the plan and the opening calls."""
    return [step.action for step in run.steps.all()[2:] if not step.data["memo"].get("is_opening")]


def observations(request):
    return [message["content"] for message in request.body["messages"] if message["role"] == "tool"]


def test_a_policy_question_is_cited_after_one_model_call(user, model):
    model.script(final("You can claim up to 85 GBP a year [1]."))
    run = ask(user, "How much can I claim for bicycle repairs?")
    assert (run.reasoner, run.outcome, run.answer) == ("model", "answered", "You can claim up to 85 GBP a year [1].")
    assert "85 GBP" in run.citations[0]["quote"]
    assert "85 GBP" in observations(model.requests[0])[0]
    assert list(run.steps.values_list("action", "model_calls", "input_tokens", "output_tokens")) == [
        ("screen", 0, 0, 0),
        ("plan", 0, 0, 0),
        ("search_policies", 0, 0, 0),
        ("answer", 1, 700, 30),
    ]


def test_a_record_is_read_with_the_models_thought_on_the_step(user, model):
    model.script(calls(READ_BALANCE), final("You have 12 days."))
    run = ask(user, BALANCE)
    step = run.steps.get(action="query_records", model_calls=1)
    assert (run.answer, step.thought, list(step.action_input)) == (
        "You have 12 days.",
        "I read the balance.",
        ["query"],
    )
    assert "12 days" in observations(model.requests[1])[-1]
    assert "4,400" not in model.sent


def test_a_rule_is_found_and_applied_to_the_record(user, model):
    def apply(request):
        rule = re.search(r"[Rr]ule (\d+)", observations(request)[-2])[1]
        return calls(call("apply_rule", rule=rule, person="me"))

    def answer(request):
        mark = re.search(r"\[\d+\]", observations(request)[-1])[0]
        return final(f"You would get an estimated 2,640 GBP {mark}.")

    question = "What would I get for selling my unused annual leave?"
    model.script(calls(call("find_rule", question=question)), calls(READ_BALANCE), apply, answer)
    run = ask(user, question)
    assert actions(run) == ["find_rule", "query_records", "apply_rule", "answer"]
    assert run.answer == "You would get an estimated 2,640 GBP [1]."
    assert "divided by 20" in run.citations[0]["quote"]


def test_calls_in_one_reply_become_steps_without_another_model_call(user, model):
    model.script(calls(READ_BALANCE, READ_PAY), final("You have 12 days, and earn 4400.00 GBP a month."))
    run = ask(user, "What are my annual leave balance and my pay?")
    assert actions(run) == ["query_records", "query_records", "answer"]
    assert [step.model_calls for step in run.steps.all() if not step.data["memo"].get("is_opening")] == [0, 0, 1, 0, 1]
    asked, *answered = model.messages[-3:]
    ids = [item["id"] for item in asked["tool_calls"]]
    assert ids == [message["tool_call_id"] for message in answered]
    assert len(set(ids)) == 2


@pytest.mark.parametrize(
    ("wrong", "told"),
    [
        (call("query_records", query={"who": "me"}), "query.who"),
        (call("query_records", query={"people": ["me"], "fields": ["holidays"]}), "annual_leave"),
        (raw_call("query_records", '{"query": {'), "valid JSON"),
        (call("answer", text="Done."), "no such tool"),
        (call("final_answer", text="Done.", outcome="fine"), "not_found"),
    ],
)
def test_a_wrong_call_is_explained_and_corrected(user, model, wrong, told):
    model.script(calls(wrong), calls(READ_BALANCE), final("You have 12 days."))
    assert ask(user, BALANCE).answer == "You have 12 days."
    assert told in observations(model.requests[1])[-1]


@pytest.mark.parametrize(("draft", "named"), [("You have 97 days.", "97"), ("You have 12 days [66].", "[66]")])
def test_an_invention_is_rejected_and_retried(user, model, draft, named):
    model.script(calls(READ_BALANCE), final(draft), final("You have twelve days."))
    run = ask(user, BALANCE)
    assert (actions(run), run.answer) == (["query_records", "answer", "answer"], "You have twelve days.")
    assert named in observations(model.requests[2])[-1]
    assert named not in str(list(run.steps.values("thought", "action_input", "observation")))


def test_a_model_that_keeps_inventing_gives_way_to_what_the_tools_showed(user, model):
    model.script(calls(READ_BALANCE), final("You have 97 days."), completion("You have 98 days."))
    answer = ask(user, BALANCE).answer
    assert "12 days" in answer
    assert "97" not in answer and "98" not in answer


def test_an_answer_written_before_its_observation_is_discarded(user, model):
    guess = call("final_answer", text="You have 99 days.")
    model.script(calls(guess, READ_BALANCE, content="Observation: 99"), final("You have 12 days."))
    run = ask(user, BALANCE)
    assert (actions(run), run.answer) == (["query_records", "answer"], "You have 12 days.")
    assert "99" not in json.dumps(model.messages[1:])


@pytest.mark.parametrize("ending", [final("I can't share that.", "denied"), completion("I can't share that.")])
def test_another_persons_pay_reaches_neither_the_model_nor_the_asker(user, model, ending):
    model.script(calls(call("query_records", query={"people": ["E4"], "fields": ["pay"]})), ending)
    run = ask(user, "What does Corwin Nakamura earn?")
    assert run.outcome == "denied"
    assert "visible only to" in observations(model.requests[1])[-1]
    assert not re.search(r"3,?870", model.sent + str(list(run.steps.values("observation", "data"))))


def test_plain_prose_answers_thanks(user, model):
    model.script(completion("You're welcome!"))
    run = ask(user, "Thanks!")
    assert (run.outcome, run.answer, run.citations) == ("answered", "You're welcome!", [])


def test_the_step_limit_stops_a_model_that_never_answers(user, model, settings):
    settings.MAX_STEPS = 7
    model.script(*[calls(READ_BALANCE)] * 3)
    run = ask(user, BALANCE)
    assert (run.status, run.steps.count()) == ("done", 7)
    assert "step limit" in run.answer and "12 days" in run.answer


@pytest.mark.parametrize(
    ("script", "cause"),
    [
        ([error(500, f"Failed for {KEY}")] * 2, "HTTP 500"),
        ([calls(READ_PAY), error(500), error(500)], "HTTP 500"),
        ([calls(call("look_it_up"))] * 3, "could not be run"),
    ],
)
def test_the_built_in_reasoner_takes_over_and_a_step_says_why(user, model, caplog, script, cause):
    model.script(*script)
    run = ask(user, BALANCE)
    assert (run.reasoner, run.outcome) == ("fallback", "answered")
    assert "12 days" in run.answer and "4,400" not in run.answer
    assert cause in run.steps.get(action="fallback").observation
    assert KEY not in caplog.text + str(list(Step.objects.values())) + str(list(Run.objects.values()))


def test_without_a_model_name_the_built_in_reasoner_answers_and_nothing_is_sent(user, model, settings):
    settings.MODEL = ""
    run = ask(user, BALANCE)
    assert (run.reasoner, run.outcome, model.requests) == ("builtin", "answered", [])


def test_the_system_prompt_differs_between_people_only_in_its_last_line(user, cast, model):
    model.script(*[completion("Hello!")] * 3)
    for person in (cast.employee, cast.manager, cast.hr):
        ask(person.user, "Hello")
    prompts = [request.body["messages"][0]["content"].split("Asking: ") for request in model.requests]
    [prefix] = {prefix for prefix, _ in prompts}
    assert "annual_leave" in prefix and str(timezone.localdate()) in prefix
    assert [json.loads(asker) for _, asker in prompts] == [
        {"name": "Tariq Whitlock", "id": "E2", "is_hr": False, "is_manager": False},
        {"name": "Odile Marchetti", "id": "E1", "is_hr": False, "is_manager": True},
        {"name": "Henrike Abara", "id": "E3", "is_hr": True, "is_manager": False},
    ]


def test_a_follow_up_sees_earlier_turns_without_their_source_marks(user, model):
    model.script(final("Up to 85 GBP[1]."), final("Yes, 85 GBP a year [1]."))
    first = ask(user, "How much can I claim for bicycle repairs?")
    ask(user, "Every year?", first.conversation)
    assert [message["content"] for message in model.messages[1:4]] == [
        f"<message>{first.text}</message>",
        "Up to 85 GBP.",
        "<message>Every year?</message>",
    ]


def test_a_sensitive_message_is_never_sent_even_as_history(user, model):
    first = ask(user, "My manager keeps sexually harassing me and I am scared.")
    second = ask(user, "Thanks!", first.conversation)
    assert (first.outcome, second.reasoner) == ("escalated", "builtin")
    assert not model.requests
