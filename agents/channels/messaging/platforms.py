"""What a chat platform must provide, and which ones are set up."""

import logging
from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import dataclass, field
from importlib.util import find_spec
from typing import Any

from django.conf import settings
from django.core import checks
from django.http import HttpRequest, HttpResponse
from django.utils.module_loading import import_string

from agents.channels.messaging.reply import Reply

logger = logging.getLogger(__name__)

# JSON that only the platform's adapter reads: where a person is reached.
Address = dict[str, Any]


class Outage(Exception):
    """Worth trying again. The text is logged and shown in the admin, so it must not quote a message."""

    def __init__(self, cause: str, retry_after_seconds: float = 0) -> None:
        super().__init__(cause)
        self.retry_after_seconds = retry_after_seconds


class Rejected(Exception):
    """The platform will never take this. The text is logged, so it must not quote a message."""


@dataclass(frozen=True)
class Person:
    """A full member of the company's workspace, as the platform vouches for them."""

    id: str
    email: str
    # Of their direct messages, and never of a channel or group.
    address: Address


@dataclass(frozen=True)
class Incoming:
    """A message or a press, from a request that the adapter has verified."""

    # The same each time the platform repeats the event.
    event_id: str
    person_id: str
    # Whatever `Adapter.look_up` needs beside the id.
    address: Address = field(default_factory=dict)
    # Plain text, without the assistant's own mention. With neither text nor button, the person is greeted.
    text: str = ""
    button: str = ""
    # By `Input.name`, as in `Input.values`. An input that is left out keeps its value.
    values: dict[str, list[str]] = field(default_factory=dict)


class Adapter(ABC):
    """Only `handle` is called within a request. Those that call the platform raise `Outage` or `Rejected`."""

    @abstractmethod
    def handle(self, request: HttpRequest) -> HttpResponse:
        """Verify a request to /channels/NAME/ or answer 401, and hand it to `queue.receive`."""

    @abstractmethod
    def look_up(self, person_id: str, address: Address) -> Person | None:
        """None for a guest, an outsider, a bot or a closed account. `address` is an `Incoming`'s or a `Person`'s."""

    def find(self, email: str) -> Person | None:
        """As `look_up`, to bring news to someone who has never written."""
        return None

    def plain_text(self, text: str) -> str:
        """An `Incoming.text` without the platform's markup, for an adapter that must ask the platform about it."""
        return text

    @abstractmethod
    def show_working(self, address: Address) -> str:
        """Returns the id of a message that the answer is to replace, if the sign is one."""

    @abstractmethod
    def render(self, reply: Reply) -> list[Any]:
        """As one or more messages within the platform's limits. The same reply must give the same messages."""

    @abstractmethod
    def send(self, address: Address, message: Any, replacing: str) -> None: ...

    @abstractmethod
    def check(self) -> str:
        """Try the credentials, and say in a few words what they are connected to."""

    def keep_connected(self) -> None:  # noqa: B027
        """Called twice a minute in each process that runs tasks, for a platform that is listened to."""


@dataclass(frozen=True)
class Platform:
    """Named in `settings.CHAT_PLATFORMS`. Its module must be importable without the platform's SDK."""

    # Also the name of its extra, its route, and its steps on the admin page: admin/hr/setup_NAME.html.
    name: str
    label: str
    # The top-level module that the extra installs.
    sdk: str
    # The dotted name of a function that returns the `Adapter`.
    adapter_path: str
    is_configured: Callable[[], bool]
    # The name and content of the file that creates the app on the platform. It may raise `Refusal`.
    app_file: Callable[[], tuple[str, bytes]]

    @property
    def adapter(self) -> Adapter:
        return import_string(self.adapter_path)()


def known() -> list[Platform]:
    return [import_string(name) for name in settings.CHAT_PLATFORMS]


def configured() -> dict[str, Platform]:
    return {platform.name: platform for platform in known() if platform.is_configured()}


def keep_connected() -> None:
    for platform in configured().values():
        try:
            platform.adapter.keep_connected()
        except (Outage, Rejected) as fault:
            logger.warning("Could not connect to %s: %s", platform.label, fault)


def extras_are_installed(**kwargs: Any) -> list[checks.CheckMessage]:
    return [
        checks.Error(
            f"{platform.label} is configured, but its package is not installed.",
            hint=f"Install HR Assist with the extra `{platform.name}`, as in: pip install '.[{platform.name}]'",
            id="messaging.E001",
        )
        for platform in configured().values()
        if find_spec(platform.sdk) is None
    ]
