"""The guides that ship, and HR's changes and additions."""

import secrets
import tomllib
from importlib.resources import files

from django.core.exceptions import PermissionDenied, ValidationError
from django.db import transaction
from django.db.models import QuerySet
from django.forms.models import model_to_dict
from django.utils.translation import gettext as _
from pydantic import BaseModel

from agents.life.models import Guide, lines
from hrassist.accounts.models import User
from hrassist.employees.access import Viewer
from hrassist.errors import Refusal
from hrassist.system.audit import services as audit

MAX_ADDED = 50
FOR_REPORT = "-report"


class Shipped(BaseModel):
    """`shipped.toml` explains the fields."""

    name: str = ""
    opening: str = ""
    questions: str = ""
    leave: list[str] = []
    errand: str = ""
    details: str = ""


SHIPPED = {
    key: Shipped(**values)
    for key, values in tomllib.loads(files("agents.life").joinpath("shipped.toml").read_text("utf-8")).items()
}


def _unchanged(key: str) -> Guide:
    return Guide(key=key, **SHIPPED[key].model_dump(include={"name", "opening", "questions"}))


def get(key: str) -> Guide | None:
    return Guide.objects.filter(pk=key).first() or (_unchanged(key) if key in SHIPPED else None)


def every() -> list[Guide]:
    return list(({key: _unchanged(key) for key in SHIPPED} | Guide.objects.order_by("name").in_bulk()).values())


def added() -> QuerySet[Guide]:
    return Guide.objects.exclude(pk__in=SHIPPED).order_by("pk")


def is_open_to(guide: Guide, viewer: Viewer) -> bool:
    return not guide.is_for_managers or viewer.is_reviewer or bool(viewer.employee and viewer.employee.has_reports)


@transaction.atomic
def save(guide: Guide, *, actor: User | None) -> None:
    """A guide without a key is a new one of HR's own."""
    _require_hr(actor)
    if guide.key not in SHIPPED and not lines(guide.wordings):
        raise Refusal(_("Give at least one way in which people say it."))
    if not guide.key and added().count() >= MAX_ADDED:
        raise Refusal(_("You can add at most %d guides; delete one first.") % MAX_ADDED)
    guide.key = guide.key or f"own-{secrets.token_hex(6)}"
    try:
        guide.full_clean()
    except ValidationError as error:
        raise Refusal(error.messages[0]) from None
    guide.save()
    audit.record("life.guide_saved", actor=actor, subject=guide, **model_to_dict(guide, exclude=["key", "name"]))


@transaction.atomic
def delete(guide: Guide, *, actor: User) -> None:
    """One that ships goes back to how it shipped. Checklists that were started from it stay."""
    _require_hr(actor)
    audit.record("life.guide_reset" if guide.key in SHIPPED else "life.guide_deleted", actor=actor, subject=guide)
    Guide.objects.filter(pk=guide.key).delete()


def edit_shipped(key: str, **fields: object) -> None:
    """For the demo's loader, which may not import this package."""
    guide = _unchanged(key)
    for name, value in fields.items():
        setattr(guide, name, value)
    save(guide, actor=None)


def _require_hr(actor: User | None) -> None:
    if actor is not None and not (actor.is_hr and actor.is_active):
        raise PermissionDenied
