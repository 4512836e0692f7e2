"""HR's own wording and contacts for sensitive matters: finding the one that applies, and keeping them."""

from django.core.exceptions import PermissionDenied, ValidationError
from django.db import IntegrityError, transaction
from django.forms.models import model_to_dict
from django.utils.translation import gettext as _

from agents.oversight.sensitive.models import GENERAL, Matter, Wording
from hrassist.accounts.models import User
from hrassist.errors import Refusal
from hrassist.system.audit import services as audit


def applying_to(matter: str, language: str = "") -> Wording | None:
    """The matter counts for more than the language, because its contacts may be its own."""
    matters = [matter] if matter == Matter.SELF_HARM else [matter, GENERAL]
    found = Wording.objects.filter(matter__in=matters, language__in=[language, ""])
    return min(found, key=lambda wording: (wording.matter != matter, wording.language != language), default=None)


def contacts() -> list[str]:
    """Everyone whom HR names for reporting a concern, as plain text. Empty until HR has set a wording."""
    wordings = Wording.objects.filter(language="").exclude(matter=Matter.SELF_HARM)
    ordered = sorted(wordings, key=lambda wording: wording.matter != GENERAL)
    return list(dict.fromkeys(contact for wording in ordered for contact in wording.contacts))


def unset() -> list[Matter]:
    """The matters for which the handbook is still quoted."""
    have = set(Wording.objects.filter(language="").values_list("matter", flat=True))
    return [matter for matter in Matter if matter not in have and (matter == Matter.SELF_HARM or GENERAL not in have)]


@transaction.atomic
def save(wording: Wording, *, actor: User | None) -> Wording:
    _require_hr(actor)
    try:
        wording.full_clean()
        wording.save()
    except ValidationError as error:
        raise Refusal(error.messages[0]) from None
    except IntegrityError:
        raise Refusal(_("This matter already has a wording in this language; edit that one.")) from None
    audit.record("sensitive.wording_saved", actor=actor, subject=wording, **model_to_dict(wording, exclude=["id"]))
    return wording


@transaction.atomic
def delete(wording: Wording, *, actor: User | None) -> None:
    _require_hr(actor)
    audit.record("sensitive.wording_deleted", actor=actor, subject=wording)
    wording.delete()


def _require_hr(actor: User | None) -> None:
    if actor is not None and not actor.is_hr:
        raise PermissionDenied
