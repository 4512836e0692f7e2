"""The SDK's client for a server, with its key."""

from collections.abc import Callable
from functools import cache, lru_cache

import httpx2
import openai
from django.conf import settings

from hrassist.config import env
from hrassist.ml.llm.replies import ModelFailure
from hrassist.ml.llm.servers import AZURE_V1, Provider, Server

AZURE_API_VERSION = "2024-10-21"
ENTRA_SCOPE = "https://cognitiveservices.azure.com/.default"
# The SDK insists on a key, and most local servers have none.
NO_KEY = "none"


def connect(server: Server) -> openai.OpenAI:
    """Making a client sends nothing."""
    if server.problem:
        raise ModelFailure(server.problem)
    url, key = server.address, secret(server)
    if not url.lower().startswith(("http://", "https://")):
        raise ModelFailure("The model server's address must start with https:// or http://.")
    try:
        # Azure's v1 shape takes a key or a token the way OpenAI takes a key, and has no api-version.
        if server.provider != Provider.AZURE or url.endswith(AZURE_V1):
            # A redirect would take a question from an address that HR confirmed to one that nobody has.
            return _openai(url, key, follows_redirects=server.key is None)
        return _azure(url.removesuffix("/openai"), env.text("OPENAI_API_VERSION", AZURE_API_VERSION), key, _has_token())
    except (openai.OpenAIError, httpx2.InvalidURL, ValueError):
        raise ModelFailure("The model server's address or settings are not valid.") from None


def secret(server: Server) -> str:
    if server.key is not None:
        return server.key or NO_KEY
    if server.provider != Provider.AZURE:
        return _key("OPENAI_API_KEY", NO_KEY if server.provider == Provider.OWN else "")
    if not settings.AZURE_OPENAI_ENTRA_ID:
        return _key("AZURE_OPENAI_AD_TOKEN" if _has_token() else "AZURE_OPENAI_API_KEY")
    try:
        return entra_tokens()()
    except ImportError:
        raise ModelFailure("Entra ID needs the extra: pip install '.[entra]'") from None
    except Exception:  # Each kind of credential fails in its own way, and its words may hold a secret.
        raise ModelFailure("Entra ID gave no token. Check the managed identity or service principal.") from None


@cache
def entra_tokens() -> Callable[[], str]:
    """The function keeps its token, and renews it shortly before it expires."""
    from azure.identity import DefaultAzureCredential, get_bearer_token_provider

    return get_bearer_token_provider(DefaultAzureCredential(), ENTRA_SCOPE)


def _has_token() -> bool:
    return bool(settings.AZURE_OPENAI_ENTRA_ID or env.text("AZURE_OPENAI_AD_TOKEN"))


def _key(name: str, default: str = "") -> str:
    if not (key := env.text(name, default)):
        raise ModelFailure(f"{name} is not set.")
    if not (key.isascii() and key.isprintable()):
        raise ModelFailure(f"{name} holds characters that no key has.")
    return key


# Clients are kept for their open connections: the model in use, one on trial, and the embeddings.
@lru_cache(maxsize=3)
def _openai(url: str, key: str, follows_redirects: bool) -> openai.OpenAI:
    http_client = openai.DefaultHttpxClient(follow_redirects=follows_redirects)
    return openai.OpenAI(base_url=url, api_key=key, http_client=http_client)


@lru_cache(maxsize=1)
def _azure(endpoint: str, version: str, key: str, is_token: bool) -> openai.OpenAI:
    if is_token:
        return openai.AzureOpenAI(azure_endpoint=endpoint, api_version=version, azure_ad_token=key)
    return openai.AzureOpenAI(azure_endpoint=endpoint, api_version=version, api_key=key)
