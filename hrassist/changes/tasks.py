from celery import shared_task

from hrassist.changes import webhook


@shared_task
def deliver_webhooks() -> None:
    webhook.deliver_due()
