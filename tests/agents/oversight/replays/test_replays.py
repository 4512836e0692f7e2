from datetime import timedelta
from io import StringIO

import pytest
from django.apps import apps
from django.core.management import call_command
from django.urls import reverse
from django.utils import timezone

from agents.models import Conversation, DailyTokens, Run
from agents.oversight.replays import comparing, services
from agents.oversight.replays.models import Comparison, Replay
from agents.oversight.review.models import Review
from hrassist.celery import INDEXING_QUEUE, app
from hrassist.errors import Refusal
from hrassist.schedule.meetings.models import Meeting
from tests.scripted_model import INPUT_TOKENS, OUTPUT_TOKENS, own_manager, show

Finding = Comparison.Finding
SELLING = "How much would I get for selling 3 days of annual leave?"
MANAGER = "Who is my manager?"


def reviewed(run, verdict="right"):
    Review.objects.create(run=run, verdict=verdict, reviewed_at=timezone.now())
    return run


def replay():
    started = services.start(actor=None, in_background=False)
    while services.compare_next(started.pk):
        pass
    return {comparison.run_id: comparison for comparison in started.comparisons.all()}


def tables():
    models = apps.get_models(include_auto_created=True)
    return {model._meta.label: list(map(repr, model._base_manager.order_by("pk").values_list())) for model in models}


def test_a_replay_changes_no_table_but_its_own_and_adds_one_audit_entry(cast, chat, mailoutbox):
    for person, question in (
        (cast.manager, "How much annual leave does Tariq have?"),
        (cast.employee, "What is Corwin's salary?"),
        (cast.employee, "I prefer meetings in the morning"),
        (cast.employee, "I want to talk to someone in HR"),
    ):
        reviewed(chat(person, question))
    confirmation = reviewed(chat(cast.colleague, "I want to talk to someone in HR", "yes"))
    # The screen would now move this conversation out of review.
    conversation = Conversation.objects.create(user=cast.employee.user)
    missed = Run.objects.create(conversation=conversation, text="My manager is harassing me", status="failed")
    reviewed(missed, "wrong")
    before, sent = tables(), len(mailoutbox)

    compared = replay()

    after = tables()
    assert {name: len(after[name]) - len(before[name]) for name in after if after[name] != before[name]} == {
        "regression.Replay": 1,
        "regression.Comparison": 6,
        "audit.AuditEntry": 1,
        "audit.AuditContent": 1,
        "audit.Seal": 1,
    }
    assert len(mailoutbox) == sent
    assert compared.pop(confirmation.pk).finding == Finding.SKIPPED
    assert compared.pop(missed.pk).after["outcome"] == "escalated"
    assert [item.finding for item in compared.values()] == [Finding.STILL_RIGHT] * 4
    assert "denied" in [item.after["outcome"] for item in compared.values()]


def test_hr_sees_what_a_changed_document_changed_and_decides(
    cast, chat, publish, hr, django_capture_on_commit_callbacks
):
    reviewed(chat(cast.employee, MANAGER))
    wrong = reviewed(chat(cast.colleague, SELLING), "wrong")
    wrong.corrections.create(text="The divisor is <b>22</b>.")
    right = reviewed(chat(cast.employee, SELLING, "make it 5"))
    publish(divisor=22)

    with django_capture_on_commit_callbacks(execute=True):
        url = hr.post(reverse("admin:regression_replay_new")).url
    first, second, third = Comparison.objects.all()
    assert (first.run, second.run, third.finding) == (right, wrong, Finding.STILL_RIGHT)
    assert "1,000" in first.after["answer"]
    assert comparing.changes(first.before, first.after) == ["figures", "sources", "wording"]
    page = hr.get(url).text
    assert page.index("make it") < page.index("How much would I get") < page.index(MANAGER)
    assert all(shown in page for shown in ("Now cited", "divided by 22", "<del>", "&lt;b&gt;"))
    assert not any(hidden in page for hidden in ("Tariq", "Corwin", "4,400", "1,100", "1,000", "3,870"))

    hr.post(url, {"action": "accept", "comparison": second.pk})
    hr.post(url, {"action": "drop", "comparison": first.pk})
    compared = replay()
    assert (compared[wrong.pk].finding, right.pk in compared) == (Finding.STILL_RIGHT, False)
    hr.post(url, {"action": "restore", "comparison": first.pk})
    with pytest.raises(Refusal, match="was right now differs"):
        call_command("replay_reviewed", "--check", stdout=(printed := StringIO()))
    assert "Was right, now differs: 1" in printed.getvalue()


def test_a_private_value_that_only_the_new_answer_holds_is_masked_too(cast, chat, hr):
    reviewed(chat(cast.employee, "What is my locker?"))
    cast.employee.extra = {"locker": "Zanzibar"}
    cast.employee.save()
    (comparison,) = replay().values()
    assert "Zanzibar" in comparison.after["answer"]
    assert "Zanzibar" not in hr.get(reverse("admin:regression_replay_change", args=[comparison.replay_id])).text


def test_a_conversation_that_becomes_confidential_leaves_the_results_and_the_set(cast, chat, hr):
    reviewed(chat(cast.employee, MANAGER))
    (comparison,) = replay().values()
    Conversation.objects.update(is_confidential=True)
    url = reverse("admin:regression_replay_change", args=[comparison.replay_id])
    assert MANAGER not in hr.get(url).text
    assert hr.post(url, {"action": "drop", "comparison": comparison.pk}).status_code == 404
    with pytest.raises(Refusal, match="nothing to replay"):
        replay()


def test_tokens_count_against_the_company_alone_and_its_limit_pauses_the_replay(cast, chat, request, settings):
    for _ in range(2):
        reviewed(chat(cast.employee, MANAGER))
    model, used = request.getfixturevalue("model"), 2 * (INPUT_TOKENS + OUTPUT_TOKENS)
    model.script(*[own_manager(), show()] * 2)
    settings.DAILY_TOKENS_PER_COMPANY, settings.DAILY_TOKENS_PER_EMPLOYEE = used, 1
    DailyTokens.objects.create(day=timezone.localdate(), user=cast.employee.user, tokens=5)

    replay()
    assert (Replay.objects.get().status, "daily limit" in Replay.objects.get().note) == ("paused", True)
    settings.DAILY_TOKENS_PER_COMPANY = 10 * used
    call_command("replay_reviewed", "--resume", stdout=StringIO())

    assert Replay.objects.values_list("status", "tokens").get() == ("done", 2 * used)
    assert dict(DailyTokens.objects.values_list("user", "tokens")) == {None: 2 * used, cast.employee.user.pk: 5}


def test_a_replay_whose_worker_died_goes_on_where_it_stopped(cast, chat, django_capture_on_commit_callbacks):
    for _ in range(2):
        reviewed(chat(cast.employee, MANAGER))
    started = services.start(actor=cast.hr.user, in_background=False)
    services.compare_next(started.pk)
    with pytest.raises(Refusal, match="already running"):
        services.start(actor=cast.hr.user)
    with pytest.raises(Refusal, match="only HR"):
        services.pause(started, actor=cast.manager.user)

    Replay.objects.update(lease_until=timezone.now() - timedelta(seconds=1))
    with django_capture_on_commit_callbacks(execute=True):
        services.requeue_stalled()
    assert list(Comparison.objects.values_list("finding", "attempts")) == [(Finding.STILL_RIGHT, 1)] * 2
    assert Replay.objects.get().status == "done"
    assert app.amqp.router.route({}, "agents.oversight.replays.tasks.replay_answers")["queue"].name == INDEXING_QUEUE


def test_an_offer_that_was_booked_is_not_reported_as_differing(cast, chat):
    confirmation = chat(cast.employee, "Book 30 minutes with Corwin next week", "make it 45 minutes", "the first one")
    assert Meeting.objects.count() == 1
    offers = [reviewed(run) for run in confirmation.conversation.runs.exclude(pk=confirmation.pk)]
    compared = replay()
    assert [compared[run.pk].finding for run in offers] == [Finding.SKIPPED] * 2
