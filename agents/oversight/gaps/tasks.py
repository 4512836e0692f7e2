from celery import shared_task

from agents.oversight.gaps import grouping


@shared_task
def group_new_questions() -> None:
    grouping.group_new()
