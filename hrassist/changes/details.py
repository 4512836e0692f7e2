"""The details that employees can ask to have changed: four standard ones, and those that HR adds."""

from collections.abc import Sequence

from django.core.exceptions import PermissionDenied
from django.db import transaction
from django.utils.translation import gettext_lazy as _

from hrassist.accounts.models import User
from hrassist.changes.models import Detail
from hrassist.files.tables.headers import slug
from hrassist.system import switches
from hrassist.system.audit import services as audit

MAX_DETAILS = 30
STANDARD = {
    "address": _("Home address"),
    "preferred_name": _("Preferred name"),
    "phone": _("Phone number"),
    "emergency_contact": _("Emergency contact"),
}
FEATURE = switches.declare(
    "details",
    _("Changes of details"),
    _("Asking for a change of address, phone and the like. When it is off, HR can still decide those that wait."),
)


def known() -> dict[str, Detail]:
    standard = {key: Detail(key=key, label=str(label)) for key, label in STANDARD.items()}
    return standard | {detail.key: detail for detail in Detail.objects.order_by("label")}


def offered() -> dict[str, Detail]:
    return {key: detail for key, detail in known().items() if detail.is_offered}


def columns_of(detail: Detail) -> set[str]:
    """The keys under which a record would hold it: the column that HR chose, or one of the same name."""
    return {detail.column} if detail.column else {detail.key, slug(detail.label)}


@transaction.atomic
def save(changed: Sequence[Detail], *, actor: User) -> None:
    if not actor.is_hr:
        raise PermissionDenied
    for detail in changed:
        detail.save()
        audit.record("details.set_up", actor=actor, subject=detail, is_offered=detail.is_offered, column=detail.column)
