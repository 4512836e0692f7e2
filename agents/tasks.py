"""The Celery tasks that take steps. The loop queues them by name."""

from celery import shared_task

from agents.loop import runner


@shared_task
def take_step(run_id: str, number: int) -> None:
    runner.take_queued_step(run_id, number, may_wait=False)


@shared_task
def take_model_step(run_id: str, number: int) -> None:
    runner.take_queued_step(run_id, number)
