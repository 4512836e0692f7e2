from typing import Any

from django.conf import settings
from django.core.management.base import BaseCommand
from django.db import connection

from hrassist.errors import Refusal
from hrassist.running import broker, lifetime, workers


class Command(BaseCommand):
    help = "Run the assistant's steps, indexing and periodic jobs against REDIS_URL."

    def handle(self, *args: Any, **options: Any) -> None:
        if not settings.REDIS_URL:
            raise Refusal("A separate worker needs REDIS_URL; without it, `hrassist serve` runs one by itself.")
        with lifetime.until_stopped():
            broker.ping()
            workers.warm_up()
            connection.close()
            with workers.working() as alive:
                self.stdout.write(f"The worker is ready, with {settings.WORKER_THREADS} threads for questions.")
                self.stdout.flush()
                lifetime.wait_while(alive)
