import threading
from contextlib import ExitStack

import pytest

from agents import services
from agents.loop import leases, quarantine, runner
from agents.loop.quarantine import MAX_ATTEMPTS, SECOND_ATTEMPTS_AT_ONCE, AttemptLimit
from agents.models import Run


class Step(threading.Thread):
    """Stays on the attempt_limit until it is told to end."""

    def __init__(self, attempt_limit, attempt):
        super().__init__(daemon=True)
        self._admission, self._begun, self.end = attempt_limit.admit(attempt), threading.Event(), threading.Event()
        self.start()

    def run(self):
        with self._admission:
            self._begun.set()
            self.end.wait()

    def begins(self):
        return self._begun.wait(30)

    def waits(self):
        return not self._begun.wait(0.2)


def test_a_last_attempt_waits_for_an_empty_process_and_keeps_everything_else_out():
    attempt_limit = AttemptLimit()
    with attempt_limit.admit(1):
        last = Step(attempt_limit, MAX_ATTEMPTS)
        assert last.waits()
    assert last.begins()
    other_last = Step(attempt_limit, MAX_ATTEMPTS)
    assert other_last.waits()
    first = Step(attempt_limit, 1)
    assert first.waits()

    last.end.set()
    assert other_last.begins() and first.waits()
    other_last.end.set()
    assert first.begins()
    first.end.set()


def test_second_attempts_go_in_small_groups_and_hold_up_no_first_attempt():
    attempt_limit = AttemptLimit()
    with ExitStack() as group:
        for _ in range(SECOND_ATTEMPTS_AT_ONCE):
            group.enter_context(attempt_limit.admit(2))
        second, first = Step(attempt_limit, 2), Step(attempt_limit, 1)
        assert first.begins() and second.waits()
    assert second.begins()
    first.end.set()
    second.end.set()


@pytest.fixture
def run(cast):
    return services.send_message(services.start_conversation(cast.employee.user), "what is my job title")


def test_a_step_that_was_cut_off_twice_is_admitted_as_a_last_attempt_before_it_is_counted(run, monkeypatch):
    Run.objects.update(attempts=MAX_ATTEMPTS - 1)
    admit, seen = quarantine.attempt_limit.admit, []

    def watched(attempt):
        seen.append((attempt, Run.objects.get().attempts))
        return admit(attempt)

    monkeypatch.setattr(quarantine.attempt_limit, "admit", watched)

    assert runner.take_step(run.pk, 1)
    assert seen[-1] == (MAX_ATTEMPTS, MAX_ATTEMPTS - 1)


def test_any_number_of_shutdowns_does_not_fail_a_question(run):
    for _ in range(MAX_ATTEMPTS + 1):
        with leases.claim(run.pk, 1):
            leases.hand_back()

    assert runner.run_inline(run).status == "done"
