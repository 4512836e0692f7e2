from celery import shared_task

from hrassist.intake.sync import reading


@shared_task
def check_due_sources() -> None:
    reading.check_due()
