"""The chat models that a server offers."""

import re
from typing import Any

import httpx2
import openai
from django.conf import settings
from pydantic import BaseModel, ValidationError

from hrassist.ml.llm import faults, providers
from hrassist.ml.llm.client import CONNECT_SECONDS, CallFailure
from hrassist.ml.llm.faults import Fault
from hrassist.ml.llm.servers import Provider, Server

MAX_MODELS = 500
MAX_BYTES = 5_000_000
NAME = re.compile(r"[ -~]{1,200}")
NOT_FOR_CHAT = re.compile(r"embed|whisper|\btts\b|dall-e|image|audio|realtime|transcribe|moderation")


class _Model(BaseModel):
    id: str
    created: float | None = None
    shutdown_date: str | None = None


class _List(BaseModel):
    # Ollama sends null until a model has been pulled.
    data: list[_Model] | None


def models(server: Server) -> dict[str, str]:
    """Each name, newest first, with the date on which it shuts down if one is announced. Raises `CallFailure`."""
    try:
        listed = _List.model_validate_json(_fetch(server)).data or []
    except ValidationError:
        raise CallFailure(Fault("The server's reply was not a list of models. Check its address.")) from None
    except (openai.OpenAIError, httpx2.HTTPError) as error:
        raise CallFailure(faults.of(error, providers.secret(server))) from None
    usable = [model for model in listed if NAME.fullmatch(model.id) and not NOT_FOR_CHAT.search(model.id)]
    usable.sort(key=lambda model: -(model.created or 0))
    prefix = "models/" if server.provider == Provider.GEMINI else ""
    return {model.id.removeprefix(prefix): (model.shutdown_date or "")[:10] for model in usable[:MAX_MODELS]}


def _fetch(server: Server) -> bytes:
    timeout = openai.Timeout(settings.MODEL_TIMEOUT_SECONDS, connect=CONNECT_SECONDS)
    sdk = providers.connect(server).with_options(timeout=timeout, max_retries=0)
    options: dict[str, Any] = {}
    if server.provider == Provider.ANTHROPIC:
        # This is Anthropic's own API, not its OpenAI-compatible one.
        headers = {"x-api-key": sdk.api_key, "anthropic-version": "2023-06-01", "Authorization": openai.Omit()}
        options = {"extra_headers": headers, "extra_query": {"limit": MAX_MODELS}}
    received = bytearray()
    with sdk.models.with_streaming_response.list(**options) as response:
        for piece in response.iter_bytes():
            received += piece
            if len(received) > MAX_BYTES:
                break
    return bytes(received)
