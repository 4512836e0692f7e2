import re

import pytest
from django.db import connection
from django.template.loader import render_to_string
from django.test.utils import CaptureQueriesContext

from agents.models import Conversation, Run

JSON = {"Accept": "application/json"}


def address(run):
    return f"/chat/{run.conversation_id}/"


@pytest.mark.parametrize("path", ["/", "/policies/", "/policies/1/"])
def test_pages_need_a_sign_in(client, db, path):
    assert client.get(path).url.endswith(f"?next={path}")


def test_the_form_asks_without_javascript_and_the_page_reloads_until_answered(tariq):
    page = tariq.post("/", {"text": "Is there a canteen?"}, follow=True).text
    assert Run.objects.get().text == "Is there a canteen?"
    assert "Working on it" in page and 'http-equiv="refresh"' in page
    assert "HR can read these conversations" in page


def test_a_form_sent_twice_asks_once(tariq):
    for _ in range(2):
        tariq.post("/", {"text": "Is there a canteen?", "form_id": "a"})
    assert (Conversation.objects.count(), Run.objects.count()) == (1, 1)


def test_a_refused_message_is_kept_in_the_box_and_stores_nothing(tariq):
    text = "long " * 500
    response = tariq.post("/", {"text": text})
    assert response.status_code == 400
    assert "the limit is 2000" in response.text and f"{text}</textarea>" in response.text
    assert not Conversation.objects.exists()


def test_the_script_is_told_why_a_message_was_refused(tariq, settings):
    settings.MESSAGES_PER_MINUTE = 1
    assert tariq.post("/", {"text": "one"}, headers=JSON).status_code == 200
    response = tariq.post("/", {"text": "two"}, headers=JSON)
    assert response.status_code == 429 and "too quickly" in response.json()["error"]


def test_steps_are_shown_in_plain_words(tariq, make_run):
    page = tariq.get(address(make_run())).text
    for expected in ("A matter of policy.", "Search policies", "(search words: bicycles)", "Found the shed.", "1.2 s"):
        assert expected in page


def test_typed_markup_stays_text_and_nothing_is_inline(tariq, make_run):
    run = make_run(text="<script>1</script>", citations=[{"document": "<i>Guide", "quote": "<u>", "url": "/x"}])
    page = tariq.get(address(run)).text
    assert "&lt;script&gt;1" in page
    assert not re.search(r"<script>|<style|<[iu]>| style=| on[a-z]+=", page)


@pytest.mark.parametrize(
    ("fields", "label"),
    [({"reasoner": "fallback"}, "built-in reasoner answered"), ({"status": "failed"}, "could not be answered")],
)
def test_fallback_and_failure_are_labelled(tariq, make_run, fields, label):
    assert label in tariq.get(address(make_run(**fields))).text
    assert label not in tariq.get(address(make_run())).text


@pytest.mark.parametrize("keyword_only", [True, False])
def test_keyword_only_search_is_announced(tariq, monkeypatch, keyword_only):
    monkeypatch.setattr("policies.search.is_keyword_only", lambda: keyword_only)
    assert ("keywords only" in tariq.get("/").text) == keyword_only


def test_only_staff_see_the_admin_link(tariq, cast):
    assert 'href="/admin/"' not in tariq.get("/").text
    tariq.force_login(cast.hr.user)
    assert 'href="/admin/"' in tariq.get("/").text


def test_a_thumb_can_be_changed_and_taken_back(tariq, make_run):
    run = make_run()
    for pressed, stored in [("up", "up"), ("down", "down"), ("sideways", "down"), ("down", "")]:
        tariq.post(f"/chat/runs/{run.pk}/feedback/", {"feedback": pressed})
        assert Run.objects.get().feedback == stored


def test_even_hr_cannot_reach_another_persons_conversation_here(client, cast, make_run):
    run = make_run()
    client.force_login(cast.hr.user)
    assert "Bicycles" not in client.get("/").text
    assert client.get(address(run)).status_code == 404
    assert client.post(address(run), {"text": "hello"}).status_code == 404
    assert client.get(f"/chat/runs/{run.pk}/").status_code == 404
    assert client.post(f"/chat/runs/{run.pk}/feedback/", {"feedback": "up"}).status_code == 404


def test_history_is_paged_and_queries_do_not_grow_with_it(tariq, make_run, django_assert_num_queries):
    first = make_run()
    tariq.get(address(first))
    with CaptureQueriesContext(connection) as few:
        tariq.get(address(first))
    expected = len(few)
    for _ in range(24):
        make_run()
        make_run(first.conversation, steps=3)
    with django_assert_num_queries(expected):
        page = tariq.get(address(first)).text
    assert page.count("<span>Bicycles</span>") == 20
    assert tariq.get("/?history=2").text.count("<span>Bicycles</span>") == 5


@pytest.mark.parametrize("name", ["400", "403", "403_csrf", "404", "500"])
def test_error_pages_need_neither_a_request_nor_the_database(name):
    assert "Back to the chat" in render_to_string(f"{name}.html")
