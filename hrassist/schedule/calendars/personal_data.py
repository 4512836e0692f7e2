from django.utils.translation import gettext_lazy as _

from hrassist.access.privacy.register import Holding
from hrassist.schedule.calendars.models import BusyTime, Calendar

HOLDINGS = [
    # The link is a secret: whoever has it can read the calendar.
    Holding(Calendar, _("Calendars"), "employee", ["checked_at", "read_at", "known_until"]),
    Holding(BusyTime, _("Busy times"), "calendar__employee", ["start", "end"]),
]
