from django.utils.translation import gettext_lazy as _

from agents.oversight.dashboard.models import Fact
from agents.personal_data import in_conversation
from hrassist.access.privacy.register import Holding

HOLDINGS = [
    Holding(
        Fact,
        _("Figures for the dashboard"),
        **in_conversation("run__conversation__"),
        exported=["run", "day", "topic", "tokens"],
    )
]
