"""The faults. Each returns as soon as what it broke is back, which is when the clock for recovery starts."""

import signal
import time
from concurrent.futures import ThreadPoolExecutor

from tests.faults import saboteur
from tests.faults.model import reference_in
from tests.faults.rig import is_running

LEAVE, MEETING = "leave_leaverequest", "meetings_meeting"


def kill(process):
    process.popen.kill()
    process.popen.wait()


def send_one_message_twice(rig):
    for conversation, text in ((rig.conversation(), rig.question()), (rig.propose(LEAVE), "yes")):
        with ThreadPoolExecutor(2) as pool:
            sent = [pool.submit(rig.send, text, conversation, "same") for _ in range(2)]
        (run_id,) = {future.result() for future in sent}
        rig.finished(run_id)
        assert rig.send(text, conversation, "same") == run_id
    # Typed again, so with a key of its own.
    assert "already confirmed" in rig.finished(rig.send("yes", conversation))["answer"]


def deliver_every_task_twice(rig):
    switch, text = rig.switch(saboteur.DELIVER_TWICE), rig.question()
    switch.touch()
    rig.finished(rig.send(text))
    rig.finished(rig.send("yes", rig.propose(MEETING)))
    assert switch.read_text(), "No task was doubled."
    switch.unlink()
    assert rig.model.calls[reference_in(text)] == 1


def drop_the_stream(rig):
    (run_id,) = rig.send_and_hold(1)
    with rig.stream(run_id) as events:
        _, first = next(events)
    rig.model.release()
    with rig.stream(run_id, after=first["number"]) as events:
        *later, (kind, run) = events
    assert kind == "answer"
    assert [first, *(step for _, step in later)] == run["steps"]


def kill_the_worker_mid_step(rig):
    rig.send_and_hold()
    kill(rig.worker)
    rig.model.release()
    rig.start_missing()


def kill_serve_while_a_worker_goes_on(rig):
    run_id, *_ = rig.send_and_hold()
    with rig.stream(run_id):
        kill(rig.site.server)
    rig.model.release()
    rig.start_missing()


def kill_before_a_yes_commits(rig):
    """With other questions mid-step."""
    _kill_around_yes(rig, LEAVE, saboteur.DIE_BEFORE_COMMIT)


def kill_after_a_yes_commits(rig):
    _kill_around_yes(rig, MEETING, saboteur.DIE_AFTER_COMMIT)


def _kill_around_yes(rig, table, switch):
    conversation = rig.propose(table)
    rig.send_and_hold()
    rig.switch(switch).touch()
    try:
        rig.send("yes", conversation, "yes")
        rig.until(lambda: not is_running(rig.worker))
    except OSError:  # The embedded worker took the web server with it before the reply was out.
        rig.worker.popen.wait(10)
    stored = rig.agreed[table] - (switch == saboteur.DIE_BEFORE_COMMIT)
    assert rig.rows(f"SELECT count(*) FROM {table}") == [(stored,)]
    rig.model.release()
    rig.start_missing()
    rig.send("yes", conversation, "yes")


def terminate_with_time_to_finish(rig):
    runs = rig.send_and_hold()
    rig.worker.popen.terminate()
    time.sleep(1.5)
    assert is_running(rig.worker)
    rig.model.release()
    assert rig.worker.popen.wait(40) == 0
    assert "Traceback" not in rig.worker.output, rig.logs()
    assert {rig.runs("status")[run_id] for run_id in runs} == {"done"}
    rig.start_missing()


def terminate_with_a_step_that_hangs(rig):
    stop_mid_step(rig)
    rig.model.release()
    rig.start_missing()


def stop_mid_step(rig):
    """The process must end by itself, and leave its steps free and with no attempt counted."""
    runs = rig.send_and_hold()
    rig.worker.popen.terminate()
    assert rig.worker.popen.wait(40) == 0
    assert {(rig.runs("lease_token")[run_id], rig.runs("attempts")[run_id]) for run_id in runs} == {(None, 0)}


def restart_redis(rig, outage_seconds=5):
    """Some steps are under way, and one more message arrives during the outage."""
    run_id, *_ = rig.send_and_hold()
    # The web process subscribes when someone first waits.
    with rig.stream(run_id):
        rig.until(lambda: rig.redis.command("PUBSUB CHANNELS"))
    rig.redis.stop()
    rig.send(rig.question())
    rig.model.release()
    time.sleep(outage_seconds)
    rig.redis.start()
    # The web process listens for finished steps again.
    rig.until(lambda: rig.redis.command("PUBSUB CHANNELS"))


def flush_redis(rig):
    """The worker is paused meanwhile, so that there are tasks in Redis to lose."""
    rig.worker.popen.send_signal(signal.SIGSTOP)
    try:
        for _ in range(4):
            rig.send(rig.question())
        assert rig.redis.command("LLEN", "{hrassist}:new")
        rig.redis.command("FLUSHALL")
    finally:
        rig.worker.popen.send_signal(signal.SIGCONT)


def restart_postgresql(rig, outage_seconds=5):
    """With full pools, steps under way, and a yes that is written but not committed."""
    with ThreadPoolExecutor(16) as pool:
        list(pool.map(rig.api, ["conversations/"] * 48))
    conversation, switch = rig.propose(LEAVE), rig.switch(saboteur.STALL_BEFORE_COMMIT)
    rig.send_and_hold()
    switch.touch()
    rig.send("yes", conversation)
    rig.until(lambda: not switch.exists())
    rig.postgresql.stop()
    rig.model.release()
    time.sleep(outage_seconds)
    rig.postgresql.start()
    assert rig.request("conversations/")[0] == 200, rig.logs()


def stop_postgresql_for_over_a_minute(rig):
    conversation = rig.conversation()
    rig.send_and_hold()
    rig.postgresql.stop()
    rig.model.release()
    back_at = time.monotonic() + 70
    assert rig.request(f"conversations/{conversation}/messages/", {"text": rig.question()})[0] == 503
    time.sleep(max(0, back_at - time.monotonic()))
    rig.postgresql.start()


def ask_what_always_crashes_the_worker(rig):
    """Three innocent questions are mid-step at every crash that they can be."""
    rig.model.seconds_per_call = 3
    rig.send_and_hold()
    rig.send(rig.question(f"Tell me about {saboteur.POISON}"), due="failed")
    for _ in range(3):
        rig.until(lambda: not is_running(rig.worker))
        assert rig.worker.popen.returncode == 70
        rig.model.release()
        rig.start_missing()
    rig.model.seconds_per_call = 0
