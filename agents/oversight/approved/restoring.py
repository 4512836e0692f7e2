"""After a restore, an answer that HR has since retired or limited stays so."""

from collections import Counter

from django.db.models import Q

from agents.oversight.approved.models import ApprovedAnswer
from hrassist.backup.earlier import Earlier, Repetition
from hrassist.system.audit.services import record
from policies.restoring import narrowed


def _repeat(earlier: Earlier) -> Counter[str]:
    counts: Counter[str] = Counter()
    for answer, audience in narrowed(earlier, ApprovedAnswer, "approved_answer.changed", "approved_answer.confirmed"):
        ApprovedAnswer.objects.filter(pk=answer.pk).update(**audience.as_fields())
        record("approved_answer.changed", actor=None, subject=answer, audience=str(audience))
        counts["Audiences narrowed again"] += 1
    retired = [row["id"] for row in earlier.rows(ApprovedAnswer) if row["is_retired"]]
    for answer in earlier.affected(ApprovedAnswer, "approved_answer.retired").filter(pk__in=retired, is_retired=False):
        ApprovedAnswer.objects.filter(pk=answer.pk).update(is_retired=True)
        record("approved_answer.retired", actor=None, subject=answer)
        counts["Approved answers retired again"] += 1
    return counts


REPETITION = Repetition({ApprovedAnswer: Q()}, _repeat)
