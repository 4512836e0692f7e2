from typing import Any

from django.conf import settings
from django.core.management.base import BaseCommand

from hrassist.errors import Refusal
from hrassist.language_model import in_use
from hrassist.ml.llm import breaker, probing
from hrassist.ml.llm.client import CallFailure


class Command(BaseCommand):
    help = "Try the language model's connection, tool calls and context size, and store what its server supports."

    def handle(self, *args: Any, **options: Any) -> None:
        if (server := in_use.server()) is None:
            raise Refusal("No language model is connected. Connect one in the admin, or set HRASSIST_MODEL.")
        try:
            server = probing.with_connection(server)
        except CallFailure as failure:
            raise Refusal(_advice(failure)) from None
        breaker.record(server, None)
        self.stdout.write(f"Connection: ok. {server.model} answered.")
        failed = []
        try:
            server = probing.with_tools(server)
            in_use.remember(server)
            has_tools = server.dialect and server.dialect.has_tools
            self.stdout.write("Tool calls: ok." if has_tools else "Tool calls: ok, through JSON output.")
        except CallFailure as failure:
            self.stdout.write(f"Tool calls: failed. {_advice(failure)}")
            failed.append("tool calls")
        try:
            tokens, window = probing.check_context_size(server), settings.MODEL_CONTEXT_TOKENS
            recalled = f"The model recalled the start of a prompt of about {tokens:,} tokens"
            self.stdout.write(f"Context size: ok. {recalled}; the window is {window:,}.")
        except CallFailure as failure:
            self.stdout.write(f"Context size: failed. {_advice(failure)}")
            failed.append("context size")
        if failed:
            raise Refusal(f"The model is not ready. Fix: {', '.join(failed)}.")
        self.stdout.write("The model is ready.")


def _advice(failure: CallFailure) -> str:
    return f"{failure} The provider said: “{failure.fault.reason}”" if failure.fault.reason else str(failure)
