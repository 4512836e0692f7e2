from celery import shared_task

from hrassist.schedule.leave import chasing


@shared_task
def chase_unanswered() -> None:
    chasing.chase_unanswered()
