from django.utils.translation import gettext_lazy as _

from agents.oversight.replays.models import Comparison, Expectation, Replay
from agents.personal_data import in_conversation, withholding
from hrassist.access.privacy.register import Holding, delete

HOLDINGS = [
    Holding(
        Expectation,
        _("Answers in the regression set"),
        **in_conversation("run__conversation__", is_evidence=False),
        exported=withholding("run", ["is_dropped", "accepted_at"], ["accepted"]),
        texts=["accepted"],
        clean=delete,
    ),
    Holding(
        Comparison,
        _("Replayed answers"),
        **in_conversation("run__conversation__", is_evidence=False),
        # A replay can read records that the original run did not, and leaves no audit entry that would say so.
        exported=["run", "replay__created_at", "finding"],
        texts=["before", "after", "note"],
        clean=delete,
    ),
]
IMPERSONAL = [Replay]
