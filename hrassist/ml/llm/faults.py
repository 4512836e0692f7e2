"""What a provider's error means: a cause in our own words, and whether trying again can help."""

import math
import re
import time
from dataclasses import dataclass, replace
from email.utils import parsedate_to_datetime
from enum import Enum
from typing import Any

import httpx2
import openai

MAX_ERROR_CHARACTERS = 4000
MAX_REASON_CHARACTERS = 300
TOO_LONG = (
    "The request did not fit the model's context window. "
    "Lower HRASSIST_MODEL_CONTEXT_TOKENS, or give the model a larger window."
)
WRONG_KEY = "The model server did not accept the key or token (HTTP {status}). Give it a valid one."
QUOTA = re.compile(r"insufficient_quota|exceeded your current quota|billing_(hard_limit|not_active)|credit balance")
FILTER = re.compile(r"content_filter|content_policy_violation|responsibleaipolicyviolation|invalid_prompt")
CONTEXT = re.compile(
    r"context[ _](length|size|window)|maximum (context|model length)|prompt is too long|input token count"
)
# Gemini reports a wrong key with status 400, and gives the wait after a 429 only in words.
KEY = re.compile(r"api_key_invalid|api key (not valid|expired)|valid api key")
RETRY_IN = re.compile(r"retry in (\d{1,6}(?:\.\d{1,12})?)(m?s)\b")
CAUSE_BY_STATUS = {
    401: WRONG_KEY.format(status=401),
    403: "The model server denied access (HTTP 403). Check the account's role and the provider's network rules.",
    404: "The model server knows no such model or address (HTTP 404). Check both.",
}
# A shorter key is a placeholder, and hiding it would blank ordinary words.
MIN_KEY_CHARACTERS = 8
# OpenAI quotes the two ends of a wrong key.
MASKED_KEY = re.compile(r"[\w-]{1,20}\*{4,300}[\w-]{0,20}")


class Reach(Enum):
    REQUEST = "this request only"
    UNCLEAR = "this request, or every one"
    SERVER = "every request"


@dataclass(frozen=True)
class Fault:
    cause: str
    reach: Reach = Reach.REQUEST
    is_passing: bool = False
    retry_after: float | None = None
    status: int = 0
    # The provider's first sentence, without the key. It may quote the request, so it goes into no step and no log.
    reason: str = ""

    @property
    def explained(self) -> str:
        """One sentence with the provider's reason or, if it gave none, the cause with our advice."""
        return f"{self.without_advice.removesuffix('.')}: “{self.reason}”" if self.reason else self.cause

    @property
    def without_advice(self) -> str:
        """The first sentence. The advice after it is about the chat model's settings."""
        return self.cause.partition(". ")[0].removesuffix(".") + "."


def of(error: Exception, key: str) -> Fault:
    if isinstance(error, openai.APITimeoutError | httpx2.TimeoutException):
        cause = "The model did not answer in time. If it is only slow, raise HRASSIST_MODEL_TIMEOUT_SECONDS."
        return Fault(cause, Reach.SERVER, True)
    if not isinstance(error, openai.APIStatusError):
        return Fault("The model server could not be reached. Check its address and that it runs.", Reach.SERVER, True)
    said = str(error.body or "")[:MAX_ERROR_CHARACTERS].lower()
    fault = _of_status(error.status_code, said, _retry_after(error.response.headers))
    message = " ".join(without_key(_message(error.body), key, is_error=True)[:MAX_ERROR_CHARACTERS].split())
    sentence = re.split(r"(?<=[.!?]) ", message, maxsplit=1)[0][:MAX_REASON_CHARACTERS]
    return replace(fault, status=error.status_code, reason="".join(filter(str.isprintable, sentence)))


def without_key(text: str, key: str, *, is_error: bool) -> str:
    if len(key) >= MIN_KEY_CHARACTERS:
        text = text.replace(key, "[key]")
    return MASKED_KEY.sub("[key]", text) if is_error and "****" in text else text


def _of_status(status: int, said: str, wait: float | None) -> Fault:
    if status < 400:
        return Fault(f"The model server redirected the request (HTTP {status}). Give its final address.", Reach.SERVER)
    if stated := RETRY_IN.search(said):
        wait = float(stated[1]) / (1000 if stated[2] == "ms" else 1)
    # Gemini calls its limit for one minute a quota too.
    if status == 402 or (QUOTA.search(said) and not stated):
        return Fault(f"The provider's quota is used up (HTTP {status}). Add credit or raise the quota.", Reach.SERVER)
    if status in CAUSE_BY_STATUS:
        return Fault(CAUSE_BY_STATUS[status], Reach.SERVER)
    if status == 429:
        cause = "The provider's rate limit was reached (HTTP 429). If this happens often, ask for a higher one."
        return Fault(cause) if "request too large" in said else Fault(cause, Reach.SERVER, True, wait)
    if FILTER.search(said):
        return Fault("The provider's content filter blocked the request.")
    if status == 413 or CONTEXT.search(said):
        return Fault(TOO_LONG)
    if status >= 500 or status in (408, 409):
        # Local servers answer 500 when one reply of the model cannot be parsed.
        reach = Reach.UNCLEAR if status in (409, 500) else Reach.SERVER
        return Fault(f"The model server failed (HTTP {status}). Check its status page or its log.", reach, True, wait)
    if KEY.search(said):
        return Fault(WRONG_KEY.format(status=status), Reach.SERVER)
    return Fault(f"The model server rejected the request (HTTP {status}). Test the model to see why.", Reach.UNCLEAR)


def _message(body: Any) -> str:
    """Servers send an object, Gemini a list of one, and Ollama a string. A gateway's web page says nothing useful."""
    body = body[0] if isinstance(body, list) and body else body
    body = body.get("error", body) if isinstance(body, dict) else body
    body = body.get("message") or body.get("detail") if isinstance(body, dict) else body
    return body if isinstance(body, str) and not body.lstrip().startswith("<") else ""


def _retry_after(headers: httpx2.Headers) -> float | None:
    try:
        if milliseconds := headers.get("retry-after-ms"):
            seconds = float(milliseconds) / 1000
        elif (value := headers.get("retry-after", "")).endswith("GMT"):
            seconds = parsedate_to_datetime(value).timestamp() - time.time()
        else:
            seconds = float(value)
    except (ValueError, OverflowError):
        return None
    return max(seconds, 0) if math.isfinite(seconds) else None
