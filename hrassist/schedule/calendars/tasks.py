from celery import shared_task

from hrassist.schedule.calendars import services


@shared_task
def refresh_due_calendars() -> None:
    services.refresh_due()
