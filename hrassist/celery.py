"""The Celery application. The database is the truth; the broker only says that there is work."""

import os

from celery import Celery
from django.conf import settings

os.environ.setdefault("DJANGO_SETTINGS_MODULE", "hrassist.settings")
# Celery would prefer this variable to our own setting.
os.environ.pop("CELERY_BROKER_URL", None)

app = Celery("hrassist")
app.conf.update(
    broker_url=settings.REDIS_URL or "memory://",
    # The in-memory transport otherwise looks for work once a second.
    broker_transport_options={} if settings.REDIS_URL else {"polling_interval": 0.005},
    task_ignore_result=True,
    worker_prefetch_multiplier=1,
)
app.config_from_object("django.conf:settings", namespace="CELERY")
# The current app is thread-local: without a default, other threads would publish to a broker on localhost.
app.set_default()
app.autodiscover_tasks()
