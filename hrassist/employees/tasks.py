from celery import shared_task

from hrassist.employees import lifecycle


@shared_task
def apply_leaving_dates() -> None:
    lifecycle.apply_leaving_dates()
