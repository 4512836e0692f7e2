from celery import shared_task

from hrassist.celery import INDEXING_QUEUE
from hrassist.schedule.calendars import services


@shared_task(queue=INDEXING_QUEUE)
def refresh_due_calendars() -> None:
    services.refresh_due()
