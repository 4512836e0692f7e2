from celery import shared_task

from agents.oversight.replays import services


@shared_task
def replay_answers(replay_id: int) -> None:
    services.work_for_a_while(replay_id)


@shared_task
def requeue_stalled_replays() -> None:
    services.requeue_stalled()
