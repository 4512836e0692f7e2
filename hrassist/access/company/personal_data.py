from django.utils.translation import gettext_lazy as _

from hrassist.access.company.models import Profile
from hrassist.access.privacy.register import Holding
from hrassist.system.switches import Switch

HOLDINGS = [
    Holding(Profile.pilot_people.through, _("Places in the pilot group"), "employee", ["profile__name"]),
    Holding(Profile, _("Company settings"), texts=["privacy_notice", "pause_message"], is_left_to_hr=True),
    Holding(Switch, _("Switches"), texts=["message", "link"], is_left_to_hr=True),
]
