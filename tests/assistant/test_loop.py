import sys
from datetime import timedelta

import pytest
from django.utils import timezone

from agents import services
from agents.core.decision import Answer, Decision
from agents.loop import director, leases, runner
from agents.models import Outcome, Run
from agents.reasoners import dispatch
from agents.tools.base import Call


@pytest.fixture
def run(cast):
    """Accepted, with no step taken: the test's transaction never commits, so nothing is queued."""
    return services.send_message(services.start_conversation(cast.employee.user), "what is my job title")


@pytest.fixture
def reasoner_says(monkeypatch):
    return lambda action: monkeypatch.setattr(dispatch, "decide", lambda pad: Decision("A thought.", action))


def expire(run):
    Run.objects.filter(pk=run.pk).update(lease_until=timezone.now() - timedelta(seconds=1))


def test_a_task_takes_every_step_that_needs_no_model(run, django_capture_on_commit_callbacks):
    with django_capture_on_commit_callbacks() as queued:
        runner.take_queued_step(str(run.pk), 1, may_wait=False)

    run.refresh_from_db()
    assert (run.status, run.steps.count(), queued) == ("done", 4, [])


def test_a_model_thread_stores_one_step_and_queues_the_next(run, django_capture_on_commit_callbacks):
    with django_capture_on_commit_callbacks() as queued:
        runner.take_queued_step(str(run.pk), 1)

    assert (run.steps.count(), len(queued)) == (1, 1)


def test_a_task_delivered_twice_stores_its_step_once(run):
    assert [runner.take_step(run.pk, 1), runner.take_step(run.pk, 1)] == [True, False]
    assert run.steps.count() == 1


def test_a_step_that_someone_holds_is_left_to_them(run):
    with leases.claim(run.pk, 1):
        assert not runner.take_step(run.pk, 1)


def test_a_held_lease_is_renewed(run):
    with leases.claim(run.pk, 1):
        expire(run)
        leases.renew()

        assert runner.requeue_stalled() == 0


def test_a_worker_that_lost_its_lease_stores_nothing(run, monkeypatch):
    work = director.next_move

    def slow(pad):
        expire(run)
        runner.requeue_stalled()
        return work(pad)

    monkeypatch.setattr(director, "next_move", slow)

    assert not runner.take_step(run.pk, 1)
    assert not run.steps.exists()


def test_the_sweeper_finishes_a_run_whose_task_was_lost(run, django_capture_on_commit_callbacks):
    expire(run)

    with django_capture_on_commit_callbacks(execute=True):
        assert runner.requeue_stalled() == 1

    run.refresh_from_db()
    assert (run.status, "Designer" in run.answer) == ("done", True)


def test_a_step_that_keeps_killing_its_worker_is_given_up(run):
    for _ in range(runner.MAX_ATTEMPTS):
        with leases.claim(run.pk, 1):
            expire(run)

    runner.take_step(run.pk, 1)

    run.refresh_from_db()
    assert (run.status, run.answer) == ("failed", runner.FAILURE)


def test_a_bug_fails_the_run_visibly(run, monkeypatch):
    monkeypatch.setattr(dispatch, "decide", lambda pad: 1 / 0)

    assert runner.run_inline(run).status == "failed"


def test_a_reasoner_that_never_answers_stops_at_the_step_limit(run, reasoner_says, settings):
    reasoner_says(Call("no_such_tool", {}))

    runner.run_inline(run)

    assert (run.status, run.steps.count()) == ("done", settings.MAX_STEPS)
    assert "step limit" in run.answer


def test_a_source_that_was_never_read_does_not_reach_the_employee(run, reasoner_says):
    reasoner_says(Answer("See [6].", Outcome.ANSWERED))

    runner.run_inline(run)

    assert run.outcome == "not_found"
    assert "[6]" not in " ".join([run.answer, *(step.observation for step in run.steps.all())])


def test_steps_taken_under_one_lease_are_those_taken_one_by_one(run, cast):
    runner.take_queued_step(str(run.pk), 1, may_wait=False)
    singly = services.ask(cast.employee.user, run.text)

    columns = ("number", "action", "action_input", "observation", "data")
    assert list(run.steps.values(*columns)) == list(singly.steps.values(*columns))
    assert Run.objects.values_list("lease_token", "attempts").get(pk=run.pk) == (None, 0)


def test_a_worker_that_dies_at_a_later_step_has_used_one_attempt_of_it(run, monkeypatch):
    work = director.next_move
    with monkeypatch.context() as patch, pytest.raises(SystemExit):
        patch.setattr(director, "next_move", lambda pad: sys.exit() if len(pad.steps) == 2 else work(pad))
        runner.take_queued_step(str(run.pk), 1, may_wait=False)
    run.refresh_from_db()
    assert (run.steps_done, run.attempts) == (2, 1)
    assert not runner.take_step(run.pk, 3)

    expire(run)
    runner.take_queued_step(str(run.pk), 3, may_wait=False)

    run.refresh_from_db()
    assert (run.status, run.steps.count()) == ("done", 4)


def test_a_lease_lost_at_a_later_step_stores_nothing_more(run, monkeypatch):
    work = director.next_move

    def slow(pad):
        if len(pad.steps) == 2:
            expire(run)
            runner.requeue_stalled()
        return work(pad)

    monkeypatch.setattr(director, "next_move", slow)
    runner.take_queued_step(str(run.pk), 1, may_wait=False)

    assert run.steps.count() == 2
