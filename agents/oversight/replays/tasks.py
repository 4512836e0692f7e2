from celery import shared_task

from agents.oversight.replays import services
from hrassist.celery import INDEXING_QUEUE


@shared_task(queue=INDEXING_QUEUE)
def replay_answers(replay_id: int) -> None:
    services.work_for_a_while(replay_id)


@shared_task(queue=INDEXING_QUEUE)
def requeue_stalled_replays() -> None:
    services.requeue_stalled()
