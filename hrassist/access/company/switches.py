"""What HR has switched off."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from functools import cache

from django.http import HttpRequest
from django.utils.functional import SimpleLazyObject
from django_stubs_ext import StrOrPromise

from hrassist.access.company.models import FEATURES, Feature, Switch, Switchable
from hrassist.errors import Refusal

__all__ = ["Feature", "Switch", "SwitchedOff", "all_off", "declare", "off", "read_once", "require", "template_context"]


class SwitchedOff(Refusal):
    def __init__(self, switch: Switch) -> None:
        super().__init__(f"{switch.message} {switch.link}".strip())
        self.switch = switch


def declare(name: str, label: StrOrPromise, covers: StrOrPromise) -> str:
    """Give HR one more switch, and return its name. Call it when the module is imported."""
    if name in FEATURES or not 0 < len(name) <= 20:
        raise ValueError(f"A switch needs a name of its own, of at most 20 characters: {name!r}")
    FEATURES[name] = Switchable(label, covers)
    return name


def _read() -> dict[str, Switch]:
    return {switch.feature: switch for switch in Switch.objects.filter(is_on=False)}


_reader: ContextVar[Callable[[], dict[str, Switch]]] = ContextVar("switches", default=_read)


@contextmanager
def read_once() -> Iterator[None]:
    """Within the block, any number of checks cost one query and agree with each other."""
    token = _reader.set(cache(_read))
    try:
        yield
    finally:
        _reader.reset(token)


def all_off() -> dict[str, Switch]:
    return _reader.get()()


def off(feature: str) -> Switch | None:
    return all_off().get(feature)


def require(feature: str) -> None:
    if switch := off(feature):
        raise SwitchedOff(switch)


def template_context(request: HttpRequest) -> dict[str, object]:
    """Gives templates `switched_off.meetings` and so on. A page that does not look costs no query."""
    return {"switched_off": SimpleLazyObject(all_off)}
