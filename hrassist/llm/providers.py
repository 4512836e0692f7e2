"""Choosing OpenAI, Azure OpenAI or a compatible server from the environment."""

from functools import lru_cache

import httpx2
import openai

from hrassist import env
from hrassist.llm.replies import ModelFailure

OPENAI_URL = "https://api.openai.com/v1"
AZURE_API_VERSION = "2024-10-21"
# The SDK insists on a key, and most local servers have none.
NO_KEY = "none"


def connect() -> openai.OpenAI:
    """A client for the configured provider. Making one sends nothing."""
    try:
        if endpoint := env.text("AZURE_OPENAI_ENDPOINT"):
            if endpoint.rstrip("/").endswith("/openai/v1"):
                return _openai(endpoint, _key("AZURE_OPENAI_API_KEY"))
            return _azure(endpoint, env.text("OPENAI_API_VERSION", AZURE_API_VERSION), _key("AZURE_OPENAI_API_KEY"))
        if address := env.text("OPENAI_BASE_URL"):
            return _openai(address, _key("OPENAI_API_KEY", NO_KEY))
        return _openai(OPENAI_URL, _key("OPENAI_API_KEY"))
    except (openai.OpenAIError, httpx2.InvalidURL, ValueError):
        raise ModelFailure("The model server's address or settings are not valid.") from None


def _key(name: str, default: str = "") -> str:
    if not (key := env.text(name, default)):
        raise ModelFailure(f"{name} is not set.")
    if not (key.isascii() and key.isprintable()):
        raise ModelFailure(f"{name} holds characters that no key has.")
    return key


# Clients are kept for their open connections.
@lru_cache(maxsize=1)
def _openai(address: str, key: str) -> openai.OpenAI:
    return openai.OpenAI(base_url=address, api_key=key)


@lru_cache(maxsize=1)
def _azure(endpoint: str, version: str, key: str) -> openai.OpenAI:
    return openai.AzureOpenAI(azure_endpoint=endpoint, api_version=version, api_key=key)
