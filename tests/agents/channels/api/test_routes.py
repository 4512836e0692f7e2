import json
import uuid

import pytest
from django.core.management import call_command
from django.db import connection
from django.test.utils import CaptureQueriesContext
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from rest_framework.test import APIClient

from agents.models import Conversation, Run
from hrassist.accounts.models import User
from policies.services import PolicyFile
from tests.publishing import import_files

CONVERSATIONS = "/api/v1/conversations/"


@pytest.fixture
def messages(conversation):
    return f"{CONVERSATIONS}{conversation.pk}/messages/"


def refusal(response, status):
    assert response.status_code == status, response.content
    assert list(response.json()) == ["detail"]
    return response.json()["detail"]


def test_a_message_is_queued_and_listed_in_its_conversation(api):
    created = api.post(CONVERSATIONS, {})
    assert created.status_code == 201
    url = f"{CONVERSATIONS}{created.json()['id']}/"
    run = api.post(f"{url}messages/", {"text": " Where can I park? "}).json()
    assert (run["status"], run["text"], run["proposal"]) == ("queued", "Where can I park?", None)
    assert api.get(url).json()["runs"] == [run]
    assert [row["title"] for row in api.get(CONVERSATIONS).json()["results"]] == ["Where can I park?"]


def test_a_run_shows_its_steps_and_usage_but_no_working_data(api, run):
    citation = {"document": "Site", "section": "Cars", "quote": "Bay 4", "passage": "Use Bay 4.", "url": "/p/"}
    Run.objects.update(status="done", outcome="answered", answer="Bay 4.", citations=[{**citation, "chunk_id": 3}])
    for number in (2, 1):
        run.steps.create(number=number, model_calls=1, input_tokens=30, output_tokens=4, data={"rows": "unshown"})
    response = api.get(f"/api/v1/runs/{run.pk}/")
    assert response.json()["citations"] == [{**citation, "is_recognised": False}]
    assert response.json()["usage"] == {"model_calls": 2, "input_tokens": 60, "output_tokens": 8}
    assert [step["number"] for step in response.json()["steps"]] == [1, 2]
    assert b"unshown" not in response.content
    assert "no-store" in response["Cache-Control"]


@pytest.mark.parametrize("who", ["manager", "hr", "colleague"])
def test_someone_elses_conversation_or_run_does_not_exist(cast, client, run, messages, who):
    client.force_login(getattr(cast, who).user)
    missing = refusal(client.get(f"/api/v1/runs/{uuid.uuid4()}/"), 404)
    url = f"/api/v1/runs/{run.pk}/"
    for path in (url, f"{url}?wait=1", f"{url}events/", messages.removesuffix("messages/")):
        assert refusal(client.get(path), 404) == missing
    for path in (messages, f"{url}feedback/"):
        assert refusal(client.post(path, {"text": "Hello", "feedback": "up"}, "application/json"), 404) == missing
    assert client.get(CONVERSATIONS).json()["count"] == 0


@pytest.mark.parametrize("header", ["", "Bearer", "Bearer wrong", "Bearer é\0", "Basic RTI6eA=="])
def test_a_missing_or_wrong_token_is_a_401(db, client, header):
    response = client.get(CONVERSATIONS, headers={"Authorization": header})
    refusal(response, 401)
    assert response["WWW-Authenticate"] == "Bearer"


def test_a_switched_off_accounts_token_stops_working(api):
    User.objects.update(is_active=False)
    refusal(api.get(CONVERSATIONS), 401)


def test_a_session_needs_the_csrf_token_to_write(cast):
    browser = APIClient(enforce_csrf_checks=True)
    browser.force_login(cast.employee.user)
    assert "CSRF" in refusal(browser.post(CONVERSATIONS, {}, format="json"), 403)
    browser.cookies["csrftoken"] = "a" * 32
    assert browser.post(CONVERSATIONS, {}, format="json", headers={"X-CSRFToken": "a" * 32}).status_code == 201


def test_a_repeated_key_returns_the_first_run_or_a_conflict(api, messages):
    first, again, other = (
        api.post(messages, {"text": text}, headers={"Idempotency-Key": "k"}) for text in ("Hello", "Hello", "Goodbye")
    )
    assert first.json()["id"] == again.json()["id"] == str(Run.objects.get().pk)
    assert "idempotency key" in refusal(other, 409)


def test_too_many_messages_say_when_to_retry(api, messages, settings):
    settings.MESSAGES_PER_MINUTE = 1
    api.post(messages, {"text": "Hello"})
    response = api.post(messages, {"text": "Hello"})
    refusal(response, 429)
    assert 0 < int(response["Retry-After"]) <= 60


BAD_BODIES = {
    "none": (b"", "text: This field is required"),
    "cut off": (b'{"text": ', "not valid JSON"),
    "not UTF-8": (b'{"text": "\xff"}', "not valid JSON"),
    "a list": (b"[]", "JSON object"),
    "null": (b'{"text": null}', "text"),
    "a number": (b'{"text": 7}', "must be a string"),
    "a huge number": (b'{"text": ' + b"9" * 9000 + b"}", "not valid JSON"),
    "blank": (b'{"text": " \\u0000 "}', "empty"),
    "over-long": (b'{"text": "' + b"a" * 2001 + b'"}', "limit is 2000"),
    "deep": (b'{"text": ' + b"[" * 200_000, "nested"),
    "huge": (b'{"text": "' + b"a" * 3_000_000 + b'"}', "too large"),
}


@pytest.mark.parametrize(("body", "cause"), BAD_BODIES.values(), ids=BAD_BODIES)
def test_a_bad_body_is_refused_and_nothing_stored(api, messages, body, cause):
    assert cause in refusal(api.post(messages, body, content_type="application/json"), 400)
    assert not Run.objects.exists()


@pytest.mark.parametrize("wait", ["soon", "-1", "nan", "%00"])
def test_a_bad_wait_is_refused_before_the_message_is_stored(api, messages, wait):
    assert "wait" in refusal(api.post(f"{messages}?wait={wait}", {"text": "Hello"}), 400)
    assert not Run.objects.exists()


@pytest.mark.parametrize("query", ["", "q=", "q=%00", "q=a&k=0", "q=a&k=51", "q=a&k=x", "q=" + "a" * 2001, "a&" * 1001])
def test_a_bad_search_is_refused(api, query):
    refusal(api.get(f"/api/v1/policies/search/?{query}"), 400)


def test_other_mistakes_are_json_too(api, run, messages):
    refusal(api.get("/api/v1/runs/7/"), 404)
    refusal(api.post(CONVERSATIONS.rstrip("/"), {}), 404)
    refusal(api.get(f"{CONVERSATIONS}?page={'9' * 30}"), 404)
    refusal(api.delete(messages), 405)
    refusal(api.post(messages, "text=Hello", content_type="application/x-www-form-urlencoded"), 415)
    refusal(api.post(messages, {"text": "Hello"}, headers={"Idempotency-Key": "k" * 201}), 400)
    headers = {"Last-Event-ID": "x", "Accept": "text/event-stream"}
    refusal(api.get(f"/api/v1/runs/{run.pk}/events/", headers=headers), 400)


TEXT = st.text(st.characters(exclude_categories=()) | st.sampled_from("\0\ud800"))
JSON = st.recursive(st.none() | st.floats() | TEXT, lambda inner: st.lists(inner) | st.dictionaries(TEXT, inner))


@settings(suppress_health_check=[HealthCheck.function_scoped_fixture, HealthCheck.too_slow])
@given(value=TEXT | JSON)
def test_any_json_value_is_taken_or_refused(api, run, messages, value):
    body = json.dumps({"text": value, "feedback": value})
    for path in (messages, f"/api/v1/runs/{run.pk}/feedback/"):
        assert api.post(path, body, content_type="application/json").status_code in (200, 400)


def test_a_finished_run_can_be_rated_and_the_rating_taken_back(api, run):
    url = f"/api/v1/runs/{run.pk}/feedback/"
    assert "not ready" in refusal(api.post(url, {"feedback": "up"}), 400)
    Run.objects.update(status="done")
    refusal(api.post(url, {"feedback": "sideways"}), 400)
    for feedback in ("down", ""):
        assert api.post(url, {"feedback": feedback}).json()["feedback"] == Run.objects.get().feedback == feedback


def test_conversations_are_paged(cast, api):
    Conversation.objects.bulk_create(Conversation(user=cast.employee.user) for _ in range(51))
    first = api.get(CONVERSATIONS).json()
    rows = first["results"] + api.get(first["next"]).json()["results"]
    assert (len(first["results"]), len({row["id"] for row in rows})) == (50, 51)


def test_a_long_conversation_takes_no_more_queries_than_a_short_one(api, conversation):
    counts = []
    for more in (2, 18):
        for _ in range(more):
            conversation.runs.create(text="Hello").steps.create(number=1)
        with CaptureQueriesContext(connection) as queries:
            assert api.get(f"{CONVERSATIONS}{conversation.pk}/").status_code == 200
        counts.append(len(queries))
    assert counts[0] == counts[1]


def test_the_schema_is_valid_and_covers_every_route(db, client, tmp_path):
    call_command("spectacular", "--validate", "--fail-on-warn", "--file", tmp_path / "schema.yml")
    assert {path.removeprefix("/api/v1/") for path in client.get("/api/v1/schema/").json()["paths"]} >= {
        "conversations/",
        "conversations/{id}/",
        "conversations/{id}/messages/",
        "runs/{id}/",
        "runs/{id}/events/",
        "runs/{id}/feedback/",
        "policies/search/",
    }


def test_search_returns_the_best_passages_first(api):
    text = b"# Site guide\n\n## Bicycles\n\nUse the shed.\n\n## Lunch\n\nThe canteen serves lunch at noon.\n"
    import_files([PolicyFile("site.md", "site.md", text)], actor=None)
    (hit,) = api.get("/api/v1/policies/search/", {"q": "When does the canteen serve lunch?", "k": 1}).json()["results"]
    assert (hit["document"], hit["passage"]) == ("Site guide", "The canteen serves lunch at noon.")
    assert hit["section"].endswith("Lunch")
    assert isinstance(hit["score"], float)
