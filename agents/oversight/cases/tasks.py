from celery import shared_task

from agents.oversight.cases import services


@shared_task
def chase_cases() -> None:
    services.chase()
