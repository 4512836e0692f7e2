"""One chat completion with tools: a usable reply, or a `ModelFailure` that says why not."""

import random
import re
import time
from dataclasses import replace
from typing import Any

import httpx2
import openai
from django.conf import settings
from django.db import connections

from hrassist.ml.llm import breaker, dialects, faults, json_mode, providers, replies
from hrassist.ml.llm.faults import Fault, Reach
from hrassist.ml.llm.replies import CutOff, Exchange, ModelFailure, Reply, Spend, UnusableReply

CONNECT_SECONDS = 5
# A call, with all its retries and waits, gets this many times the timeout.
TIMEOUTS_PER_CALL = 2
PAUSE_SECONDS, MAX_PAUSE_SECONDS = 0.5, 20
# A shorter key is a placeholder, and hiding it would blank ordinary words.
MIN_KEY_CHARACTERS = 8
# OpenAI quotes the two ends of a wrong key.
MASKED_KEY = re.compile(r"[\w-]{1,20}\*{4,300}[\w-]{0,20}")


def complete(messages: list[Any], tools: list[Any]) -> Reply:
    """Ask the model, unless it is known to be down. Call it outside any transaction."""
    with breaker.admission(TIMEOUTS_PER_CALL * settings.MODEL_TIMEOUT_SECONDS + CONNECT_SECONDS):
        return complete_regardless(messages, tools)


def complete_regardless(messages: list[Any], tools: list[Any]) -> Reply:
    """Ask even during an outage. The result still opens or closes the breaker."""
    if not settings.MODEL:
        raise ModelFailure("HRASSIST_MODEL is not set.")
    _release_database()
    try:
        call = _Call(messages, tools)
    except ModelFailure as failure:
        breaker.record(Fault(str(failure), Reach.SERVER))
        raise
    result = call.run()
    spend, exchanges = replace(call.spend, model_calls=max(call.spend.model_calls, 1)), tuple(call.exchanges)
    if isinstance(result, Fault):
        breaker.record(result)
        raise ModelFailure(result.cause, spend, exchanges)
    breaker.record(None)
    return replace(result, spend=spend, exchanges=exchanges)


class _Call:
    """The attempts for one reply: one more after a passing fault, and one more after an unusable reply.

    The SDK's own retries are off: it repeats an exhausted quota, waits for minutes, and hides each attempt.
    """

    def __init__(self, messages: list[Any], tools: list[Any]) -> None:
        self.messages, self.tools = messages, tools
        self.server, self.secret, self.dialect = providers.connect(), providers.secret(), dialects.current()
        self.deadline = time.monotonic() + TIMEOUTS_PER_CALL * settings.MODEL_TIMEOUT_SECONDS
        self.spend = Spend()
        self.exchanges: list[Exchange] = []

    def run(self) -> Reply | Fault:
        reply_tokens, has_waited, has_asked_again = settings.MODEL_MAX_REPLY_TOKENS, False, False
        while True:
            body = self.dialect.body(self.messages, self.tools, reply_tokens)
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
                fault = faults.of(error)
                if plainer := self.dialect.without_rejected(body, error):
                    self.dialect = plainer
                elif has_waited or not self._wait(fault):
                    return fault
                else:
                    has_waited = True
            if self._seconds_left() <= 0:
                return fault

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
            dialects.remember(self.dialect)
            reply = replies.read(bytes(received))
            if self.tools and not self.dialect.has_tools:
                reply = json_mode.read(reply, self.tools)
            self.spend += reply.spend
            return reply
        except ModelFailure as failure:
            cause = str(failure)
            self.spend += failure.spend
            raise
        except (openai.OpenAIError, httpx2.HTTPError) as error:
            cause = faults.of(error).cause
            if isinstance(error, openai.APIStatusError):
                received += _body_of(error)
            raise
        finally:
            text = self._without_key(received[: replies.MAX_REPLY_BYTES].decode(errors="replace"), bool(cause))
            self.exchanges.append(Exchange(body, text, round((time.monotonic() - started) * 1000), cause))

    def _post(self, body: dict[str, Any], received: bytearray) -> None:
        seconds = max(min(settings.MODEL_TIMEOUT_SECONDS, self._seconds_left()), 0.01)
        timeout = openai.Timeout(seconds, connect=min(seconds, CONNECT_SECONDS))
        completions = self.server.with_options(timeout=timeout, max_retries=0).chat.completions
        # Read in pieces, because the SDK's timeout starts afresh with every byte and it has no limit on size.
        with completions.with_streaming_response.create(**body) as response:
            for piece in response.iter_bytes():
                received += piece
                if len(received) > replies.MAX_REPLY_BYTES:
                    return
                if self._seconds_left() <= 0:
                    raise httpx2.ReadTimeout("The reply came too slowly.")

    def _seconds_left(self) -> float:
        return float(self.deadline - time.monotonic())

    def _without_key(self, text: str, is_error: bool) -> str:
        if len(self.secret) >= MIN_KEY_CHARACTERS:
            text = text.replace(self.secret, "[key]")
        return MASKED_KEY.sub("[key]", text) if is_error and "****" in text else text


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
