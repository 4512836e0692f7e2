import socket
import sys
from contextlib import ExitStack
from importlib import import_module
from typing import Any

from django.conf import settings
from django.core.management.base import BaseCommand, CommandParser
from django.db import connection

from hrassist.access.logins.services import first_administrator_link
from hrassist.intake.demo import asking, loading
from hrassist.ml.encoders import fetching
from hrassist.system.running import broker, database, keys, leases, lifetime, probes, web, workers

EVERY_ADDRESS = {"0.0.0.0": "127.0.0.1", "::": "::1"}


class Command(BaseCommand):
    help = "Serve the chat, the admin and the API."
    # They run once the port is held.
    requires_system_checks: list[str] = []

    def add_arguments(self, parser: CommandParser) -> None:
        # The data folder is chosen by looking for --demo before this parser runs, so --dem must not pass for it.
        parser.allow_abbrev = False
        parser.add_argument("--demo", action="store_true", help="Load a fictional company and offer its people.")
        parser.add_argument("--host", default="127.0.0.1", help="Address to listen on (default: 127.0.0.1).")
        parser.add_argument("--port", type=int, default=8000, help="Port to listen on (default: 8000; 0: any).")

    def handle(self, *args: Any, demo: bool, host: str, port: int, **options: Any) -> None:
        with lifetime.until_stopped(), ExitStack() as stack:
            listener = stack.enter_context(web.listen(host, port))
            server = stack.enter_context(web.serving(listener))
            database.prepare()
            stack.enter_context(keys.agreed())
            self._prepare(demo)
            fetching.in_background()
            alive = [server.is_alive]
            if not settings.REDIS_URL:
                alive.append(stack.enter_context(workers.working()))
                # The web side stops first, while the worker can still finish the answers being waited for.
                stack.callback(server.stop)
            address = settings.SERVED_URL = self._admit(host, listener)
            self._announce(address, demo, on_every_address=host in EVERY_ADDRESS, server=server)
            stack.enter_context(probes.ready(settings.DRAIN_DELAY_SECONDS))
            if demo and settings.DEMO_QUESTIONS:
                stack.enter_context(asking.in_background())
            connection.close()
            lifetime.wait_while(*alive)
            if demo:
                # What a sync or a command has added meanwhile.
                loading.adopt_changes()

    def _prepare(self, demo: bool) -> None:
        broker.ping()
        self.check()
        if demo:
            loading.refuse_real_data()
            if not loading.is_loaded():
                _say("Loading the demo company.")
                loading.load()
        workers.warm_up()
        settings.SERVING_DEMO = demo

    def _admit(self, host: str, listener: socket.socket) -> str:
        """Accept requests for the address that is listened on, and return the one to print."""
        name = EVERY_ADDRESS.get(host, host)
        name = f"[{name}]" if ":" in name else name
        settings.ALLOWED_HOSTS.append(name)
        return settings.PUBLIC_URL or f"http://{name}:{listener.getsockname()[1]}"

    def _announce(self, address: str, demo: bool, on_every_address: bool, server: web.WebServer) -> None:
        lines = [f"HR Assist is ready at {address}/"]
        if not demo and (link := first_administrator_link()):
            lines.append(f"Create the first HR administrator with this one-time link:\n{address}{link}")
        _say(f"Data folder: {settings.DATA_DIR}")
        if demo:
            _say("This is a demo: anyone who can open it can sign in as HR, so give it no real data.")
        elif loading.is_loaded():
            _say("This database holds the demo company; use another HRASSIST_DATA_DIR for your own.")
        if on_every_address and not (settings.PUBLIC_URL or settings.EXTRA_HOSTS):
            _say("For other machines to open it, set HRASSIST_PUBLIC_URL or HRASSIST_ALLOWED_HOSTS.")
        if settings.REDIS_URL and not leases.a_worker_is_alive():
            _say("No worker is running yet; questions wait until you start `hrassist worker`.")
        # Slow to load, and whoever reads that it is ready must not get a 503 meanwhile.
        import_module("hrassist.asgi")
        self.stdout.write("\n".join(lines))
        self.stdout.flush()
        server.open()


def _say(sentence: str) -> None:
    print(sentence, file=sys.stderr)
