"""What HR has switched off."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from enum import StrEnum
from functools import cache
from typing import NamedTuple

from django.core.exceptions import ValidationError
from django.core.validators import MaxLengthValidator, URLValidator
from django.db import models
from django.http import HttpRequest
from django.utils.functional import SimpleLazyObject
from django.utils.translation import gettext_lazy as _
from django_stubs_ext import StrOrPromise

from hrassist.errors import Refusal


class Feature(StrEnum):
    MEETINGS = "meetings"
    LEAVE = "leave"
    LETTERS = "letters"
    SPENDING = "spending"
    PAY = "pay"


class Switchable(NamedTuple):
    """A feature as the page of switches describes it."""

    label: StrOrPromise
    covers: StrOrPromise


# `declare` adds to these.
FEATURES: dict[str, Switchable] = {
    Feature.MEETINGS: Switchable(
        _("Meetings"), _("Finding times, and booking, listing, moving and cancelling meetings.")
    ),
    Feature.LEAVE: Switchable(
        _("Leave requests"),
        _(
            "Requesting, changing and cancelling leave, and who is off. When it is off, balances are still answered"
            " and managers can still decide the requests that are waiting."
        ),
    ),
    Feature.LETTERS: Switchable(
        _("Letters"), _("Asking for letters. Those already requested can still be decided, downloaded and checked.")
    ),
    Feature.SPENDING: Switchable(
        _("Spending"), _("Totals and lists of imported expenses. Questions about the expenses policy are unaffected.")
    ),
    Feature.PAY: Switchable(
        _("Pay answers"),
        _(
            "Anyone’s pay in chat, and every comparison, total and sum that draws on it. Off applies to HR too."
            " Questions about the pay policy are unaffected."
        ),
    ),
}


class Switch(models.Model):
    """A feature with no row is on. The wording stays when it is switched on again."""

    feature = models.CharField(_("feature"), max_length=20, primary_key=True)
    is_on = models.BooleanField(_("switched on"), default=True)
    message = models.TextField(_("message when off"), blank=True, validators=[MaxLengthValidator(500)])
    link = models.CharField(
        _("link when off"), max_length=2000, blank=True, validators=[URLValidator(["http", "https"])]
    )

    class Meta:
        # Its table and admin page are the company's, but layers below that app ask about switches too.
        app_label = "company"
        verbose_name_plural = _("switches")

    def __str__(self) -> str:
        return str(FEATURES[self.feature].label) if self.feature in FEATURES else self.feature

    def clean(self) -> None:
        if self.feature not in FEATURES:
            raise ValidationError(_("There is no such switch."))
        if not self.is_on and not self.message.strip():
            raise ValidationError({"message": _("Tell employees where to go instead.")})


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
