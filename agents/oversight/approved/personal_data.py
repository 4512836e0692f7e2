from django.utils.translation import gettext_lazy as _

from agents.oversight.approved.models import ApprovedAnswer, Correction, Source
from agents.personal_data import in_conversation, withholding
from hrassist.access.privacy.register import Holding

HOLDINGS = [
    Holding(
        Correction,
        _("Corrections"),
        **in_conversation("run__conversation__"),
        exported=withholding("run", ["created_at"], ["text"]),
        texts=["text"],
    ),
    Holding(ApprovedAnswer, _("Approved answers"), texts=["question", "other_wordings", "text"], is_left_to_hr=True),
]
IMPERSONAL = [Source]
