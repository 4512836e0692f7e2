"""Whole runs: the real SDK, loop, tools and validator, with only the model's replies scripted."""

import json
import re

import pytest
from django.utils import timezone

from agents.core.plan import PlannedPart
from agents.models import Run, Step
from agents.reasoners.planning import planner
from agents.services import ask
from policies import services as policy_services
from policies.models import Rule
from tests.scripted_model import KEY, call, calls, completion, error, final, raw_call, references, show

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
BICYCLE = "How much can I claim for bicycle repairs?"
READ_BALANCE = call("query_records", "I read the balance.", query={"people": ["me"], "fields": ["annual_leave"]})
READ_PAY = call("query_records", query={"people": ["me"], "fields": ["pay"]})


@pytest.fixture
def unplanned(monkeypatch):
    """The ranker has no candidate for any message, so only passages are fetched ahead."""
    monkeypatch.setattr(planner, "plan", lambda viewer, message, earlier: [PlannedPart(text=message)])


@pytest.fixture
def user(cast, settings, tmp_path):
    settings.MEDIA_ROOT = tmp_path
    version = policy_services.add_version("guide.md", "guide.md", HANDBOOK.encode(), actor=cast.hr.user)
    policy_services.index_version(version.pk)
    return cast.employee.user


def actions(run):
    """The steps after the screen, the plan and what was fetched ahead."""
    return [step.action for step in run.steps.all()[2:] if not step.data["memo"].get("is_opening")]


def observations(request):
    return [message["content"] for message in request.body["messages"] if message["role"] in ("user", "tool")]


def test_a_policy_question_is_cited_after_one_call_and_its_check(user, model):
    model.script(final("You can claim up to 85 GBP a year [1]."))
    run = ask(user, BICYCLE)
    assert (run.reasoner, run.outcome, run.answer) == ("model", "answered", "You can claim up to 85 GBP a year [1].")
    assert "85 GBP" in run.citations[0]["quote"]
    assert "85 GBP" in observations(model.requests[0])[0]
    assert list(run.steps.values_list("action", "model_calls", "input_tokens", "output_tokens")) == [
        ("screen", 0, 0, 0),
        ("plan", 0, 0, 0),
        ("search_policies", 0, 0, 0),
        ("answer", 2, 1400, 60),
    ]


def test_a_record_is_read_with_the_models_thought_and_shown_with_no_check(user, model, unplanned):
    model.script(calls(READ_BALANCE), show())
    run = ask(user, BALANCE)
    step = run.steps.get(action="query_records")
    assert (run.answer, step.thought, list(step.action_input)) == (step.observation, "I read the balance.", ["query"])
    assert "**12 days**" in run.answer
    assert "4,400" not in model.sent and not model.checks


def test_a_rule_is_applied_to_the_record_and_shown_with_its_clause(user, model, unplanned):
    model.script(calls(call("apply_rule", rule=Rule.objects.formulas().get().pk)), show("Das ergibt: {R}."))
    run = ask(user, "Was bekomme ich, wenn ich meinen Urlaub verkaufe?")
    assert run.answer.startswith("Das ergibt:\n\n") and "2,640" in run.answer and "[1]" in run.answer
    assert "divided by 20" in run.citations[0]["quote"]


def test_calls_in_one_reply_become_steps_without_another_model_call(user, model, unplanned):
    model.script(calls(READ_BALANCE, READ_PAY), lambda request: final(" ".join(references(request))))
    run = ask(user, "What are my annual leave balance and my pay?")
    assert actions(run) == ["query_records", "query_records", "answer"]
    assert "12 days" in run.answer and "4,400" in run.answer
    assert [step.model_calls for step in run.steps.all()] == [0, 0, 0, 1, 0, 1]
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
        (call("open_tools", agents=["wizards"]), "calculator"),
        (call("open_tools", agents=7), "list of names"),
        (call("offer_choices", options=["C9"]), "The options are"),
    ],
)
def test_a_wrong_call_is_explained_and_corrected(user, model, wrong, told):
    model.script(calls(wrong), calls(READ_BALANCE), show())
    assert "12 days" in ask(user, BALANCE).answer
    assert told in observations(model.requests[1])[-1]


@pytest.mark.parametrize("named", ["97", "[66]", "{R66}"])
def test_an_invention_is_rejected_and_retried_without_a_made_up_call(user, model, named):
    model.script(calls(READ_BALANCE), final(f"You have {named} days."), show())
    run = ask(user, BALANCE)
    assert actions(run) == ["query_records", "answer", "answer"] and "12 days" in run.answer
    assert [message["role"] for message in model.messages[-2:]] == ["assistant", "user"]
    assert named in model.messages[-1]["content"] and "tool_calls" not in model.messages[-2]
    assert named not in str(list(run.steps.values("thought", "action_input", "observation")))


def test_an_answer_written_before_its_observation_is_discarded(user, model):
    guess = call("final_answer", text="You have 99 days.")
    model.script(calls(guess, READ_BALANCE, content="Observation: 99"), show())
    run = ask(user, BALANCE)
    assert actions(run) == ["query_records", "answer"] and "12 days" in run.answer
    assert "99" not in json.dumps(model.messages[1:])


@pytest.mark.parametrize("ending", [show(), final("I can't share that.", "denied"), completion("I can't share that.")])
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


def test_the_step_limit_stops_a_model_that_never_answers(user, model, settings, unplanned):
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
    run = ask(user, BICYCLE)
    assert run.reasoner == "fallback"
    assert "85 GBP" in run.answer and "4,400" not in run.answer
    assert cause in run.steps.get(action="fallback").observation
    assert KEY not in caplog.text + str(list(Step.objects.values())) + str(list(Run.objects.values()))


def test_without_a_model_name_the_built_in_reasoner_answers_and_nothing_is_sent(user, model, settings):
    settings.MODEL = ""
    run = ask(user, BICYCLE)
    assert (run.reasoner, model.requests) == ("builtin", []) and "85 GBP" in run.answer


def test_the_system_prompt_differs_between_people_only_in_its_last_line(user, cast, model):
    model.script(*[completion("Hello!")] * 3)
    for person in (cast.employee, cast.manager, cast.hr):
        ask(person.user, "Hello")
    prompts = [request.body["messages"][0]["content"].split("Asking: ") for request in model.requests]
    [prefix] = {prefix for prefix, _ in prompts}
    assert "annual_leave" in prefix and str(timezone.localdate()) in prefix
    assert [json.loads(asker) for _, asker in prompts] == [
        asker | {"leave_kinds": ["annual leave", "sick leave"]}
        for asker in (
            {"name": "Tariq Whitlock", "id": "E2", "is_hr": False, "is_manager": False},
            {"name": "Odile Marchetti", "id": "E1", "is_hr": False, "is_manager": True},
            {"name": "Henrike Abara", "id": "E3", "is_hr": True, "is_manager": False},
        )
    ]


def test_a_follow_up_sees_earlier_turns_without_their_source_marks(user, model):
    model.script(final("Up to 85 GBP[1]."), final("Yes, 85 GBP a year [1]."))
    first = ask(user, BICYCLE)
    ask(user, "Every year?", first.conversation)
    assert [message["content"].partition("\n<data>")[0] for message in model.messages[1:]] == [
        f"<message>{first.text}</message>",
        "Up to 85 GBP.",
        "<message>Every year?</message>",
    ]


def test_a_sensitive_message_is_never_sent_even_as_history(user, model):
    first = ask(user, "My manager keeps sexually harassing me and I am scared.")
    second = ask(user, "Thanks!", first.conversation)
    assert (first.outcome, second.reasoner) == ("escalated", "builtin")
    assert not model.requests
