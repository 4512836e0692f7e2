"""Gathers what waits for a person from every source."""

from collections.abc import Iterable

from django.conf import settings
from django.utils.module_loading import import_string
from django.utils.translation import gettext_lazy as _

from hrassist.employees.access import Viewer
from hrassist.system import switches
from hrassist.system.waiting import Waiting

FEATURE = switches.declare(
    "inbox",
    _("Inbox"),
    _("The list of what waits for each person, and its daily email, which is also the reminder of checklist steps."),
)


def waiting_for(viewer: Viewer) -> list[Waiting]:
    """What has waited longest comes first."""
    sources = settings.INBOX_SOURCES if viewer.user.is_active else ()
    return sorted((item for name in sources for item in import_string(name)(viewer)), key=lambda item: item.since)


def by_kind(items: Iterable[Waiting]) -> dict[str, list[Waiting]]:
    groups: dict[str, list[Waiting]] = {}
    for item in items:
        groups.setdefault(str(item.kind), []).append(item)
    return groups
