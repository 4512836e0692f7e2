from celery import shared_task

from hrassist.celery import INDEXING_QUEUE
from hrassist.intake.sync import reading


@shared_task(queue=INDEXING_QUEUE)
def check_due_sources() -> None:
    reading.check_due()
