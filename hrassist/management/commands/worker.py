from contextlib import ExitStack
from typing import Any

from django.conf import settings
from django.core.management.base import BaseCommand, CommandParser
from django.db import connection

from hrassist.errors import Refusal
from hrassist.ml.encoders import fetching
from hrassist.system.running import broker, database, keys, lifetime, probes, workers


class Command(BaseCommand):
    help = "Run the assistant's steps, indexing and periodic jobs against REDIS_URL."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("--probe-port", type=int, help="Answer /livez and /readyz on this port.")
        parser.add_argument("--probe-host", default="127.0.0.1", help="The address for that (default: 127.0.0.1).")

    def handle(self, *args: Any, probe_host: str, probe_port: int | None, **options: Any) -> None:
        if not settings.REDIS_URL:
            raise Refusal("A separate worker needs REDIS_URL; without it, `hrassist serve` runs one by itself.")
        with lifetime.until_stopped(), probes.answering(probe_host, probe_port), ExitStack() as stack:
            database.prepare()
            stack.enter_context(keys.agreed())
            broker.ping()
            workers.warm_up()
            fetching.in_background()
            connection.close()
            with workers.working() as alive, probes.ready():
                self.stdout.write(f"The worker is ready, with {settings.WORKER_THREADS} threads for questions.")
                self.stdout.flush()
                lifetime.wait_while(alive)
