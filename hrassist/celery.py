"""The Celery application. The database is the truth; the broker only says that there is work."""

import os

from celery import Celery
from django.apps import apps
from django.conf import settings
from django.db import transaction
from django.utils.module_loading import import_string
from kombu.exceptions import KombuError

os.environ.setdefault("DJANGO_SETTINGS_MODULE", "hrassist.settings")
# Celery would prefer these variables to our own settings.
for variable in ("CELERY_BROKER_URL", "CELERY_BROKER_READ_URL", "CELERY_BROKER_WRITE_URL", "CELERY_RESULT_BACKEND"):
    os.environ.pop(variable, None)

CHAT_QUEUE = "chat"
# First steps. Queues are read in the order of their names, so a run that has begun goes before one that has not.
NEW_QUEUE = "new"
# Steps that wait on a language model.
MODEL_QUEUE = "model"
INDEXING_QUEUE = "indexing"
REDIS_OPTIONS = {
    "global_keyprefix": settings.REDIS_KEY_PREFIX,
    "queue_order_strategy": "sorted",
    "socket_connect_timeout": 3,
    # Without it, a publish waits for ever on a host that vanished without closing the connection.
    "socket_timeout": 5,
    "socket_keepalive": True,
}


def create_app() -> Celery:
    # Without the Django fix-up, which reconnects to the database around every task.
    created = Celery("hrassist", fixups=[], set_as_current=False)
    created.conf.update(
        broker_url=settings.REDIS_URL or "memory://localhost/",
        broker_transport=None if settings.REDIS_URL else "hrassist.system.running.ordered:Transport",
        # With every thread busy, the in-memory transport otherwise looks for a free one once a second.
        broker_transport_options=dict(REDIS_OPTIONS) if settings.REDIS_URL else {"polling_interval": 0.005},
        # Given no options, Celery would accept any certificate.
        broker_use_ssl={"ssl_cert_reqs": "required"} if settings.REDIS_URL.startswith("rediss://") else False,
        broker_connection_max_retries=None,
        # Steps name their queue, so no other task can get in the way of a question.
        task_default_queue=INDEXING_QUEUE,
        task_ignore_result=True,
        worker_enable_remote_control=False,
        worker_prefetch_multiplier=1,
    )
    created.config_from_object("django.conf:settings", namespace="CELERY")
    created.autodiscover_tasks(lambda: [config.name for config in apps.get_app_configs()])
    return created


def queue_after_commit(task: str, *arguments: object) -> None:
    """Queue a task by its dotted name, since tasks import the services that queue them.

    If the broker is away, that is only logged: periodic jobs queue again what the database says is waiting.
    """
    transaction.on_commit(lambda: import_string(task).apply_async(arguments, retry=False), robust=True)


def waiting_in(*queues: str) -> int:
    """How many tasks no worker has fetched yet. A broker that is away has none."""
    with app.connection_for_read() as broker:
        try:
            broker.ensure_connection(max_retries=0)
            return sum(broker.default_channel.queue_declare(queue).message_count for queue in queues)
        except (KombuError, *broker.connection_errors, *broker.channel_errors):
            return 0


app = create_app()
# The current app is thread-local: without a default, other threads would publish to a broker on localhost.
app.set_default()
