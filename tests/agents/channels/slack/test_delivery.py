"""Verified requests in, and replies out through every fault."""

from dataclasses import replace
from datetime import timedelta

import pytest
import time_machine
from django.core import checks
from django.utils import timezone

from agents.channels.messaging import platforms, queue, tasks
from agents.channels.messaging.models import Job
from agents.channels.messaging.platforms import Outage
from agents.channels.slack import adapter, blocks, platform
from agents.loop import runner
from agents.models import Run
from tests.agents.channels.slack.conftest import post
from tests.slack_stand_in import APP_TOKEN, signed, words

POSITION = "What is my position?"


class Killed(BaseException):
    pass


def sweep_after(seconds):
    with time_machine.travel(timezone.now() + timedelta(seconds=seconds)):
        queue.sweep()


def test_unsigned_stale_and_foreign_requests_get_401(tariq, slack, client, settings):
    event = slack.message(tariq.id, POSITION)
    press = slack.press(tariq.id, {"type": "button", "action_id": "a", "value": "v"}) | {"team": {"id": "T0AWAY"}}
    refused = [
        client.post("/channels/slack/", event, content_type="application/json"),
        client.post("/channels/slack/", b"\xff{", content_type="application/json", headers=signed("")),
        client.post("/channels/slack/", "ssl_check=1", content_type="application/x-www-form-urlencoded"),
        post(event, secret="another app's"),
        post(event, age_seconds=301),
        post(slack.message(tariq.id, POSITION, team="T0AWAY")),
        post(press),
    ]
    settings.SLACK_SIGNING_SECRET = ""
    refused.append(post(event, secret=""))
    settings.SLACK_BOT_TOKEN = ""
    refused.append(post(event))
    assert [response.status_code for response in refused] == [401] * 9
    assert not Job.objects.exists()


def test_slack_can_verify_the_address(slack):
    assert post({"type": "url_verification", "challenge": "c4"}).json() == {"challenge": "c4"}


def test_a_repeated_event_acts_once_and_edits_and_bots_not_at_all(tariq, slack):
    event = slack.message(tariq.id, POSITION)
    assert [post(event).status_code for _attempt in range(2)] == [200, 200]
    assert tariq.say(POSITION, subtype="message_changed") == tariq.say(POSITION, bot_id="B0OTHER") == []
    assert Run.objects.count() == len(tariq.inbox) == 1


def test_an_event_is_acknowledged_before_any_work_and_taken_in_order(tariq, slack, monkeypatch):
    platforms.keep_connected()
    slack.calls.clear()
    with monkeypatch.context() as patch:
        patch.setattr(queue, "ring", lambda jobs: None)
        tariq.say("Hello")
        tariq.say(POSITION)
    assert not (slack.calls or Run.objects.exists())
    tasks.work(Job.objects.last().pk)
    assert not Run.objects.exists()
    queue.sweep()
    assert [run.text for run in Run.objects.all()] == ["Hello", POSITION] and len(tariq.inbox) == 2


def test_an_event_that_cannot_be_checked_is_left_for_slack_to_repeat(tariq, slack):
    slack.faults["auth.test"].append((503, {}, {}))
    assert post(slack.message(tariq.id, POSITION)).status_code == 500


def test_the_working_sign_becomes_the_answer(tariq, monkeypatch):
    monkeypatch.setattr(runner, "enqueue", lambda *arguments: None)
    assert words(*tariq.say(POSITION)) == "Working on it…"
    queue.sweep()
    runner.run_inline(Run.objects.get())
    assert len(tariq.inbox) == 1 and "Designer" in words(*tariq.inbox)


def test_a_rate_limit_is_waited_out_and_only_the_unsent_parts_follow(tariq, slack, monkeypatch):
    monkeypatch.setattr(blocks, "MAX_BLOCKS", 1)
    slack.faults["chat.postMessage"] += [None, (429, {"ok": False, "error": "ratelimited"}, {"Retry-After": "40"})]
    assert len(tariq.say(POSITION)) == 1
    sweep_after(30)
    assert len(tariq.inbox) == 1
    sweep_after(41)
    assert words(*tariq.inbox).count("Designer") == 1 and "Not helpful" in words(tariq.inbox[-1])


@pytest.mark.parametrize("method", ["users.info", "chat.postMessage"])
def test_a_reply_survives_an_outage(tariq, slack, method):
    slack.faults[method] += [(503, "Unavailable", {}), (200, {"ok": False, "error": "internal_error"}, {})]
    assert tariq.say(POSITION) == []
    sweep_after(10)
    sweep_after(20)
    assert Run.objects.count() == 1 and "Designer" in words(*tariq.inbox)


@pytest.mark.parametrize("step", ["_act", "_send"])
def test_a_reply_survives_its_worker(tariq, monkeypatch, step):
    def die(*arguments):
        raise Killed

    with monkeypatch.context() as patch:
        patch.setattr(queue, "ring", lambda jobs: list(jobs))
        tariq.say(POSITION)
        patch.setattr(tasks, step, die)
        with pytest.raises(Killed):
            tasks.work(Job.objects.get().pk)
    sweep_after(30)
    assert tariq.inbox == []
    sweep_after(61)
    assert Run.objects.count() == len(tariq.inbox) == 1 and "Designer" in words(*tariq.inbox)


@pytest.mark.parametrize(
    ("fault", "shown"), [("rejected", "cannot be shown"), ("undrawable", "cannot be shown"), ("deleted", "Designer")]
)
def test_the_working_sign_is_never_the_last_word(tariq, slack, monkeypatch, fault, shown):
    monkeypatch.setattr(runner, "enqueue", lambda *arguments: None)
    tariq.say(POSITION)
    if fault == "deleted":
        slack.messages.clear()
    elif fault == "rejected":
        for method in ("chat.update", "chat.postMessage"):
            slack.faults[method].append((200, {"ok": False, "error": "invalid_blocks"}, {}))
    else:
        # The SDK refuses a button without a label before anything is sent.
        monkeypatch.setattr(blocks, "_plain", lambda text, limit=0: blocks.kit.PlainTextObject(text=""))
    runner.run_inline(Run.objects.get())
    assert len(tariq.inbox) == 1 and shown in words(*tariq.inbox)


def test_an_answer_that_slack_rejects_comes_as_a_link(tariq, slack):
    slack.faults["chat.postMessage"].append((200, {"ok": False, "error": "msg_blocks_too_long"}, {}))
    assert "cannot be shown here" in words(*tariq.say(POSITION))


def test_socket_mode_takes_messages_and_presses_and_reconnects(tariq, slack, settings):
    settings.SLACK_APP_TOKEN, settings.SLACK_SIGNING_SECRET = APP_TOKEN, ""
    with pytest.raises(Outage):
        adapter.current().check()
    try:
        platforms.keep_connected()
        assert adapter.current().check() == "Fernhill, by Socket Mode"
        assert slack.push(slack.message(tariq.id, POSITION)) == slack.acknowledged.get(timeout=120)
        assert "Designer" in words(*tariq.inbox)

        adapter.current().socket.client.disconnect()
        platforms.keep_connected()
        thumb = tariq.inbox[0]["blocks"][-1]["elements"][0]
        assert slack.push(slack.press(tariq.id, thumb)) == slack.acknowledged.get(timeout=120)
        assert Run.objects.get().feedback == "up"
    finally:
        adapter.current().socket.close()


def test_a_missing_extra_is_named(settings, monkeypatch):
    monkeypatch.setattr(platform, "SLACK", replace(platform.SLACK, sdk="not_installed_here"))
    assert platforms.extras_are_installed() == []
    settings.SLACK_BOT_TOKEN = "xoxb-1"
    (error,) = [message for message in checks.run_checks() if message.id == "messaging.E001"]
    assert "[slack]" in error.hint
