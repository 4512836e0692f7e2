"""What a provider's error means: a cause in our own words, and whether trying again can help."""

import math
import re
import time
from dataclasses import dataclass
from email.utils import parsedate_to_datetime
from enum import Enum

import httpx2
import openai

MAX_ERROR_CHARACTERS = 4000
TOO_LONG = (
    "The request did not fit the model's context window. "
    "Lower HRASSIST_MODEL_CONTEXT_TOKENS, or give the model a larger window."
)
QUOTA = re.compile(r"insufficient_quota|exceeded your current quota|billing_(hard_limit|not_active)")
FILTER = re.compile(r"content_filter|content_policy_violation|responsibleaipolicyviolation|invalid_prompt")
CONTEXT = re.compile(r"context[ _](length|size|window)|maximum context|prompt is too long")
# llama.cpp reports these with status 500, the others with 400 or 422.
NO_TOOLS = re.compile(
    r"not support (tool|function)|(tool.choice|tools param) requires|\btools\b[^.\[]{0,80}not (fully )?supported"
    r"|(unsupported|unknown|unrecognized) (param|request argument|field)[^.]{0,20}\btools\b"
)
CAUSE_BY_STATUS = {
    401: "The model server did not accept the key or token (HTTP 401). Set a valid one and restart.",
    403: "The model server denied access (HTTP 403). Check the account's role and the provider's network rules.",
    404: "The model server knows no such model or address (HTTP 404). Check HRASSIST_MODEL and the server's address.",
}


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

    @property
    def without_advice(self) -> str:
        """The first sentence. The advice after it is about the chat model's settings."""
        return self.cause.partition(". ")[0].removesuffix(".") + "."


def words(error: Exception) -> str:
    """The provider's own text, for matching only: it may repeat the key."""
    if not isinstance(error, openai.APIStatusError):
        return ""
    return str(error.body or "")[:MAX_ERROR_CHARACTERS].lower()


def of(error: Exception) -> Fault:
    if isinstance(error, openai.APITimeoutError | httpx2.TimeoutException):
        cause = "The model did not answer in time. If it is only slow, raise HRASSIST_MODEL_TIMEOUT_SECONDS."
        return Fault(cause, Reach.SERVER, True)
    if not isinstance(error, openai.APIStatusError):
        return Fault("The model server could not be reached. Check its address and that it runs.", Reach.SERVER, True)
    status, said, wait = error.status_code, words(error), _retry_after(error.response.headers)
    if status == 402 or QUOTA.search(said):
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
    return Fault(f"The model server rejected the request (HTTP {status}). Run `hrassist check_model`.")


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
