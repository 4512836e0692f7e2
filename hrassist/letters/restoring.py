"""After a restore, a letter that has since been withdrawn stays withdrawn."""

from collections import Counter

from django.db.models import Q

from hrassist.backup.earlier import Earlier, Repetition
from hrassist.letters import services
from hrassist.letters.models import Letter


def _repeat(earlier: Earlier) -> Counter[str]:
    codes = {row["code"] for row in earlier.rows(Letter)}
    live = Letter.objects.filter(status__in=[Letter.Status.PENDING, Letter.Status.ISSUED])
    revived = [pk for pk, code in live.values_list("pk", "code") if code in codes]
    for pk in revived:
        services.withdraw(live.get(pk=pk), actor=None)
    return Counter({"Letters withdrawn again": len(revived)})


REPETITION = Repetition({Letter: Q(status=Letter.Status.WITHDRAWN)}, _repeat)
