"""The pilot's locations and units, for an import that renames one."""

from collections.abc import Iterator
from functools import partial

from django.utils.translation import gettext as _

from hrassist.access.company.models import Profile
from hrassist.employees.renaming import Mention


def mentions(field: str) -> Iterator[Mention]:
    part = f"pilot_{field}s"
    for profile in Profile.objects.filter(is_pilot=True) if field != "status" else ():
        yield Mention("pilot", _("the pilot"), getattr(profile, part), partial(_save, part))


def _save(part: str, names: list[str]) -> None:
    Profile.objects.update(**{part: names})
