from django.utils.translation import gettext_lazy as _

from agents.oversight.review import word_index
from agents.oversight.review.models import Flag, Review
from agents.personal_data import in_conversation, withholding
from hrassist.access.privacy.register import Erasing, Holding, Rows, replace_marks


def _clean(rows: Rows, erasing: Erasing) -> None:
    rows.filter(assignee__employee=erasing.employee).update(assignee=None)
    replace_marks(rows, ["comment"], erasing.marks)


HOLDINGS = [
    Holding(
        Review,
        _("Reviews"),
        **in_conversation("run__conversation__", is_evidence=False),
        exported=withholding("run", ["verdict", "reviewed_at"], ["comment"]),
        texts=["comment"],
        showing=lambda erasing: Review.objects.filter(assignee__employee=erasing.employee),
        clean=_clean,
    ),
    Holding(Flag, _("Reasons for review"), **in_conversation("run__conversation__"), exported=["run", "reason"]),
]
AFTER_ERASURE = [word_index.compact]
