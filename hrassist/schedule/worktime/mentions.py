"""The locations that HR has set up, for an import that renames one."""

from collections.abc import Iterator
from functools import partial

from django.db.models import Q
from django.utils.translation import gettext as _

from hrassist.employees.renaming import Mention
from hrassist.schedule.worktime.models import Location, location_key

_SET_UP = Q(is_checked=True) | Q(holiday_changes__isnull=False)


def mentions(field: str) -> Iterator[Mention]:
    for location in Location.objects.filter(_SET_UP).distinct() if field == "location" else ():
        label = _("the working week and holidays of %s") % location
        yield Mention(f"location:{location.pk}", label, [location.name], partial(_rename, location))


def _rename(location: Location, names: list[str]) -> None:
    """Rename the location, unless HR has already set one up under the new name."""
    namesakes = Location.objects.filter(key=location_key(names[0])).exclude(pk=location.pk)
    if not namesakes.filter(_SET_UP).exists():
        namesakes.delete()
        Location.objects.filter(pk=location.pk).update(key=location_key(names[0]), name=names[0])
