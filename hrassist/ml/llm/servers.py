"""Which model answers, and on whose server. Nothing here imports the SDK, which takes a second to load."""

import hashlib
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass, field

from django.conf import settings
from django.db.models import TextChoices
from django.utils.module_loading import import_string
from django.utils.translation import gettext_lazy as _

from hrassist.config import env
from hrassist.ml.llm.dialects import Dialect


class Provider(TextChoices):
    OPENAI = "openai", "OpenAI"
    AZURE = "azure", "Azure OpenAI"
    ANTHROPIC = "anthropic", "Anthropic"
    GEMINI = "gemini", "Google Gemini"
    OWN = "own", _("A server of your own")


ADDRESSES: dict[str, str] = {
    Provider.OPENAI: "https://api.openai.com/v1",
    Provider.ANTHROPIC: "https://api.anthropic.com/v1",
    Provider.GEMINI: "https://generativelanguage.googleapis.com/v1beta/openai",
}
AZURE_V1 = "/openai/v1"


@dataclass(frozen=True)
class Server:
    provider: str
    # Without a closing slash.
    address: str
    model: str = ""
    # None for the server that the environment names, whose key or token is read there for each call.
    key: str | None = field(default=None, repr=False)
    # What a check found that it takes. Until then, `usual_dialect` is used.
    dialect: Dialect | None = None
    # Differs for each configuration, so that an outage or a signed reply of one is never taken for another's.
    identity: str = ""
    # Why nothing may be sent to it.
    problem: str = ""

    @property
    def usual_dialect(self) -> Dialect:
        """What the provider documents."""
        has_tools = settings.MODEL_TOOLS != "json"
        is_azure = self.provider == Provider.AZURE
        has_responses = self.provider == Provider.OPENAI or (is_azure and self.address.endswith(AZURE_V1))
        return Dialect(
            uses_responses=has_responses and has_tools,
            has_tools=has_tools,
            # Ollama ignores max_completion_tokens without a word, and reasoning models reject max_tokens.
            limit="max_completion_tokens" if has_responses or is_azure else "max_tokens",
            # Azure allows a strict schema 100 properties, and the tools together have more.
            format="json_object" if is_azure else "json_schema",
            signs_calls=self.provider == Provider.GEMINI,
        )


def from_environment() -> Server:
    """Also without HRASSIST_MODEL, since embeddings can come from it."""
    azure = env.text("AZURE_OPENAI_ENDPOINT")
    address = (azure or env.text("OPENAI_BASE_URL", ADDRESSES[Provider.OPENAI])).rstrip("/")
    named = next((provider for provider, known in ADDRESSES.items() if known == address), Provider.OWN)
    chosen = [address, settings.MODEL, settings.MODEL_TOOLS, env.text("OPENAI_API_VERSION")]
    identity = hashlib.sha256(repr(chosen).encode()).hexdigest()[:32]
    return Server(Provider.AZURE if azure else named, address, settings.MODEL, identity=identity)


_on_trial: ContextVar[Server | None] = ContextVar("server", default=None)


def current() -> Server | None:
    """Read afresh each time, so that a change in the admin reaches every process at once."""
    return _on_trial.get() or import_string(settings.MODEL_IN_USE)()


def is_connected() -> bool:
    return bool(settings.MODEL or current())


@contextmanager
def trying(server: Server | None) -> Iterator[None]:
    """Within the block, this server answers in place of the one in use. None changes nothing."""
    token = _on_trial.set(server)
    try:
        yield
    finally:
        _on_trial.reset(token)
