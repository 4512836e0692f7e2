from django.utils.translation import gettext_lazy as _

from agents.oversight.gaps.models import Unanswered
from agents.personal_data import in_conversation
from hrassist.access.privacy.register import Holding

HOLDINGS = [
    Holding(
        Unanswered,
        _("Unanswered questions"),
        **in_conversation("run__conversation__"),
        exported=["run", "nearest_section"],
    )
]
