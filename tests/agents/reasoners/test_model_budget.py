"""Windows, limits, cost and stored exchanges, in whole runs against a scripted model."""

import json
from datetime import timedelta
from decimal import Decimal

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext
from django.urls import reverse
from django.utils import timezone

from agents.channels.api.serializers import RunSerializer
from agents.models import DailyTokens, Exchange
from agents.reasoners.model import tokens
from agents.services import ask
from policies import services as policy_services
from tests.scripted_model import KEY, error, final

QUESTION = "How much can I claim for bicycle repairs?"
ANSWER = "You can claim up to 85 GBP a year [1]."
HANDBOOK = "# Guide\n\n## Bicycle repairs\n\nEmployees can claim up to 85 GBP a year for bicycle repairs.\n"


@pytest.fixture
def user(cast, settings, tmp_path):
    # Each question is then one call.
    settings.MEDIA_ROOT, settings.MODEL_CHECKS_CLAIMS = tmp_path, False
    version = policy_services.add_version("guide.md", "guide.md", HANDBOOK.encode(), actor=cast.hr.user)
    policy_services.index_version(version.pk)
    return cast.employee.user


def answer_using(usage):
    reply = final(ANSWER)
    reply.body["usage"] = usage
    return reply


def transcript(client, cast, run):
    client.force_login(cast.hr.user)
    return client.get(reverse("admin:agents_run_change", args=[run.pk])).text


def test_the_real_prompt_is_trimmed_to_a_4096_token_window_and_hr_is_told(user, model, settings, client, cast):
    model.script(*[final(ANSWER)] * 3)
    first = ask(user, QUESTION)
    first.conversation.runs.update(answer="word " * 3500)
    ask(user, QUESTION, first.conversation)
    settings.MODEL_CONTEXT_TOKENS = 4096
    run = ask(user, QUESTION, first.conversation)
    whole, long, small = (request.body for request in model.requests)
    assert tokens.in_prompt(long["messages"], long["tools"]) > 4096
    assert tokens.in_prompt(small["messages"], small["tools"]) <= 4096 - 512
    assert [small["messages"][0], small["messages"][-1]] == whole["messages"]
    assert "85 GBP" in small["messages"][-1]["content"]
    assert (run.reasoner, run.answer) == ("model", ANSWER)
    assert "Trimmed from about" in transcript(client, cast, run)


def test_the_prompt_begins_the_same_for_every_asker_and_turn(user, model, cast):
    model.script(*[final(ANSWER)] * 3)
    ask(user, QUESTION, ask(user, QUESTION).conversation)
    ask(cast.hr.user, QUESTION)
    systems = [request.body["messages"][0]["content"].rpartition("Asking:") for request in model.requests]
    assert len({json.dumps(request.body["tools"]) for request in model.requests}) == 1
    assert len({start for start, _, _ in systems}) == 1
    assert systems[0][0] and systems[0][2] != systems[2][2]


def test_cost_follows_the_prices_with_cached_tokens_apart(user, model, settings, client, cast):
    settings.MODEL_INPUT_PRICE, settings.MODEL_CACHED_PRICE, settings.MODEL_OUTPUT_PRICE = 2.0, 0.5, 8.0
    settings.MODEL_CURRENCY = "EUR"
    usage = {"prompt_tokens": 3000, "completion_tokens": 100, "prompt_tokens_details": {"cached_tokens": 2000}}
    model.script(answer_using(usage))
    run = ask(user, QUESTION)
    step = run.steps.last()
    assert (step.cost, step.cached_tokens, step.is_estimated) == (Decimal("0.0038"), 2000, False)
    assert transcript(client, cast, run).count("0.0038 EUR") == 2


def test_tokens_are_estimated_and_marked_when_the_server_counts_none(user, model, client, cast):
    model.script(answer_using(None))
    run = ask(user, QUESTION)
    step = run.steps.last()
    assert step.input_tokens > 1000 and step.output_tokens > 10
    assert "(estimated)" in transcript(client, cast, run)


def test_an_employees_limit_stops_only_their_calls_and_only_today(user, model, settings, client, cast):
    settings.DAILY_TOKENS_PER_EMPLOYEE = 700
    model.script(*[final(ANSWER)] * 3)
    runs = [ask(asker, QUESTION) for asker in (user, user, cast.colleague.user)]
    assert [run.reasoner for run in runs] == ["model", "fallback", "model"]
    assert "85 GBP" in runs[1].answer
    assert "daily limit of 700 model tokens" in transcript(client, cast, runs[1])
    assert DailyTokens.objects.get(user=None).tokens == 2 * 730
    DailyTokens.objects.update(day=timezone.localdate() - timedelta(days=1))
    assert ask(user, QUESTION).reasoner == "model"


def test_the_companys_limit_stops_everyone_unless_it_is_zero(user, model, settings, cast):
    settings.DAILY_TOKENS_PER_COMPANY = 700
    model.script(final(ANSWER), final(ANSWER))
    ask(user, QUESTION)
    assert "company's daily limit" in ask(cast.colleague.user, QUESTION).steps.get(action="fallback").observation
    settings.DAILY_TOKENS_PER_COMPANY = 0
    assert ask(cast.colleague.user, QUESTION).reasoner == "model"


def test_every_attempt_is_stored_as_sent_and_received(user, model):
    reply = final(ANSWER)
    model.script(error(500), reply)
    failed, worked = ask(user, QUESTION).steps.last().exchanges.all()
    assert [json.loads(each.sent) for each in (failed, worked)] == [request.body for request in model.requests]
    assert failed.error and (json.loads(worked.received), worked.error) == (reply.body, "")


def test_a_failed_call_is_stored_without_the_key(user, model):
    model.script(error(401, f"Wrong key {KEY}"))
    exchange = ask(user, QUESTION).steps.get(action="fallback").exchanges.get()
    assert QUESTION in exchange.sent and KEY not in exchange.sent + exchange.received + exchange.error


def test_only_hr_reads_exchanges_and_only_on_their_own_page(user, model, client, cast):
    model.script(final(ANSWER))
    run = ask(user, f"{QUESTION} <script>")
    page = reverse("admin:agents_run_exchanges", args=[run.pk])
    url = f"{page}?step={run.steps_done}"
    with CaptureQueriesContext(connection) as queries:
        assert url in transcript(client, cast, run)
        assert RunSerializer(run).data["answer"] == ANSWER
    assert not any(Exchange._meta.db_table in query["sql"] for query in queries)
    shown = client.get(url).text
    assert "You are HR Assist" in shown and "repairs? &lt;script&gt;" in shown
    assert client.get(f"{page}?step=x").status_code == 404
    client.force_login(user)
    assert client.get(url).status_code in (302, 403)
