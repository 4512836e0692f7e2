"""One call to a model, with tools: a usable reply, or a `ModelFailure` that says why not."""

import json
import random
import time
from dataclasses import replace
from typing import Any

import httpx2
import openai
from django.conf import settings
from django.db import connections

from hrassist.ml.llm import breaker, faults, json_mode, providers, replies, responses, servers
from hrassist.ml.llm.faults import Fault, Reach
from hrassist.ml.llm.replies import CutOff, Exchange, ModelFailure, Reply, Spend, UnusableReply
from hrassist.ml.llm.servers import Provider, Server

CONNECT_SECONDS = 5
# A call, with all its retries and waits, gets this many times the timeout.
TIMEOUTS_PER_CALL = 2
PAUSE_SECONDS, MAX_PAUSE_SECONDS = 0.5, 20
# Fewer than usual, so that a prompt's size is overestimated.
BYTES_PER_TOKEN = 3


class CallFailure(ModelFailure):
    def __init__(self, fault: Fault, spend: Spend | None = None, exchanges: tuple[Exchange, ...] = ()) -> None:
        super().__init__(fault.cause, spend, exchanges)
        self.fault, self.is_outage = fault, fault.reach is Reach.SERVER


def complete(messages: list[Any], tools: list[Any]) -> Reply:
    """Ask the model in use, unless it is known to be down. Call it outside any transaction.

    To continue after tool calls, give the assistant message that holds them the reply's `carried`, under that key.
    """
    if (server := servers.current()) is None:
        raise ModelFailure("No language model is connected.")
    with breaker.admission(server, TIMEOUTS_PER_CALL * settings.MODEL_TIMEOUT_SECONDS + CONNECT_SECONDS):
        try:
            reply = ask(server, messages, tools)
        except CallFailure as failure:
            breaker.record(server, failure.fault)
            raise
        breaker.record(server, None)
        return reply


def ask(server: Server, messages: list[Any], tools: list[Any]) -> Reply:
    """Ask this server, whatever the breaker says. Raises `CallFailure`."""
    _release_database()
    try:
        call = _Call(server, [_for_server(message, server) for message in messages], tools)
    except ModelFailure as failure:
        raise CallFailure(Fault(str(failure), Reach.SERVER)) from None
    result = call.run()
    spend, exchanges = replace(call.spend, model_calls=max(call.spend.model_calls, 1)), tuple(call.exchanges)
    if isinstance(result, Fault):
        raise CallFailure(result, spend, exchanges)
    carried = {**result.carried, "from": server.identity} if result.carried else {}
    return replace(result, spend=spend, exchanges=exchanges, carried=carried)


def _for_server(message: dict[str, Any], server: Server) -> dict[str, Any]:
    """The model can change in the middle of a run, and no server accepts another's signature."""
    is_own = (message.get("carried") or {}).get("from") == server.identity
    return {key: value for key, value in message.items() if key != "carried" or is_own}


class _Call:
    """The attempts for one reply: one more after a passing fault, and one more after an unusable reply.

    The SDK's own retries are off: it repeats an exhausted quota, waits for minutes, and hides each attempt.
    """

    def __init__(self, server: Server, messages: list[Any], tools: list[Any]) -> None:
        self.server, self.messages, self.tools = server, messages, tools
        self.sdk, self.secret = providers.connect(server), providers.secret(server)
        self.dialect = server.dialect or server.usual_dialect
        self.deadline = time.monotonic() + TIMEOUTS_PER_CALL * settings.MODEL_TIMEOUT_SECONDS
        self.spend = Spend()
        self.exchanges: list[Exchange] = []

    def run(self) -> Reply | Fault:
        reply_tokens, has_waited, has_asked_again = settings.MODEL_MAX_REPLY_TOKENS, False, False
        while True:
            body = self.dialect.body(self.server.model, self.messages, self.tools, self._that_fit(reply_tokens))
            try:
                return self._attempt(body)
            except ModelFailure as failure:
                fault = Fault(str(failure))
                if has_asked_again or not isinstance(failure, UnusableReply):
                    return fault
                has_asked_again = True
                # Reasoning counts towards the limit, so the same one would cut the reply off again.
                reply_tokens *= 2 if isinstance(failure, CutOff) else 1
            except (openai.OpenAIError, httpx2.HTTPError) as error:
                fault = faults.of(error, self.secret)
                if has_waited or not self._wait(fault):
                    return fault
                has_waited = True
            if self._seconds_left() <= 0:
                return fault

    def _that_fit(self, reply_tokens: int) -> int:
        """vLLM refuses a request whose prompt and reply limit together pass its window. Prompts leave it an eighth."""
        if self.server.provider != Provider.OWN:
            return reply_tokens
        window: int = settings.MODEL_CONTEXT_TOKENS
        size = len(json.dumps([self.messages, self.tools], ensure_ascii=False).encode(errors="replace"))
        return min(reply_tokens, max(window - size // BYTES_PER_TOKEN, window // 8))

    def _wait(self, fault: Fault) -> bool:
        left = self._seconds_left()
        pause = min(PAUSE_SECONDS * random.uniform(0.5, 1), left / 4)
        pause = pause if fault.retry_after is None else fault.retry_after
        if not fault.is_passing or not 0 <= pause <= min(MAX_PAUSE_SECONDS, left / 2):
            return False
        time.sleep(pause)
        return True

    def _attempt(self, body: dict[str, Any]) -> Reply:
        started, received, cause = time.monotonic(), bytearray(), ""
        try:
            self._post(body, received)
            if len(received) > replies.MAX_REPLY_BYTES:
                raise ModelFailure("The model's reply was too large.", Spend(1))
            reply = (responses.read if self.dialect.uses_responses else replies.read)(bytes(received))
            if self.tools and not self.dialect.has_tools:
                reply = json_mode.read(reply, self.tools)
            self.spend += reply.spend
            return reply
        except ModelFailure as failure:
            cause = str(failure)
            self.spend += failure.spend
            raise
        except (openai.OpenAIError, httpx2.HTTPError) as error:
            cause = faults.of(error, self.secret).cause
            if isinstance(error, openai.APIStatusError):
                received += _body_of(error)
            raise
        finally:
            text = received[: replies.MAX_REPLY_BYTES].decode(errors="replace")
            text = faults.without_key(text, self.secret, is_error=bool(cause))
            self.exchanges.append(Exchange(body, text, round((time.monotonic() - started) * 1000), cause))

    def _post(self, body: dict[str, Any], received: bytearray) -> None:
        seconds = max(min(settings.MODEL_TIMEOUT_SECONDS, self._seconds_left()), 0.01)
        timeout = openai.Timeout(seconds, connect=min(seconds, CONNECT_SECONDS))
        sdk = self.sdk.with_options(timeout=timeout, max_retries=0)
        api: Any = sdk.responses if self.dialect.uses_responses else sdk.chat.completions
        # Read in pieces, because the SDK's timeout starts afresh with every byte and it has no limit on size.
        with api.with_streaming_response.create(**body) as response:
            for piece in response.iter_bytes():
                received += piece
                if len(received) > replies.MAX_REPLY_BYTES:
                    return
                if self._seconds_left() <= 0:
                    raise httpx2.ReadTimeout("The reply came too slowly.")

    def _seconds_left(self) -> float:
        return float(self.deadline - time.monotonic())


def _body_of(error: openai.APIStatusError) -> bytes:
    try:
        return error.response.content
    except httpx2.ResponseNotRead:
        return b""


def _release_database() -> None:
    """Give back the database connection, so that a slow model cannot use up the pool. Django reconnects later."""
    for connection in connections.all(initialized_only=True):
        # SQLite has no pool, and closing its last connection rewrites the log into the database file.
        if connection.vendor != "sqlite" and not connection.in_atomic_block:
            connection.close()
