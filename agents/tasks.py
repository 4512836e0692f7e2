from celery import shared_task

from agents.loop import runner


@shared_task
def take_step(run_id: str, number: int) -> None:
    runner.take_queued_step(run_id, number)


@shared_task
def requeue_stalled_runs() -> None:
    runner.requeue_stalled()
