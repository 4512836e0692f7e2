from django.utils.translation import gettext_lazy as _

from hrassist.access.privacy.register import Holding, delete
from hrassist.schedule.worktime.models import HolidayChange, Location, Pattern, Preference

HOLDINGS = [
    Holding(Pattern, _("Part-time patterns"), "employee", ["days"]),
    Holding(
        Preference,
        _("Preferences"),
        "employee",
        ["kind", "topic", "value", "weekday", "starts", "ends", "stated_at"],
        texts=["topic", "value"],
        clean=delete,
    ),
]
IMPERSONAL = [Location, HolidayChange]
