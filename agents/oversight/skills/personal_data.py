from typing import Any

from django.utils.translation import gettext_lazy as _

from agents.oversight.skills.models import SKILLS, Skill
from agents.personal_data import in_conversation
from hrassist.access.privacy.register import Erasing, Holding, Rows, replace_marks
from hrassist.system import generations

TEXTS = ["name", "examples", "recipe"]


def _retire(rows: Rows, erasing: Erasing) -> None:
    replace_marks(rows, TEXTS, erasing.marks)
    rows.filter(status=Skill.Status.APPROVED).update(status=Skill.Status.RETIRED)
    generations.advance(SKILLS)


# An approved skill has no conversation, and none is made from a confidential one.
_DRAFTS: dict[str, Any] = in_conversation("run__conversation__", is_evidence=False) | {
    "readable": lambda rows, reader: rows
}
HOLDINGS = [
    Holding(
        Skill,
        _("Skills"),
        **_DRAFTS,
        exported=["run", "name", "examples", "created_at"],
        texts=TEXTS,
        clean=_retire,
    )
]
