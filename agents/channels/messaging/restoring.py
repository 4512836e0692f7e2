"""After a restore, nothing is sent a second time, and a link that has since been replaced stays gone."""

from collections import Counter

from agents.channels.messaging import queue
from agents.channels.messaging.models import Link
from hrassist.accounts.models import User
from hrassist.backup.earlier import Earlier, Repetition


def _repeat(earlier: Earlier) -> Counter[str]:
    queue.unfinished().delete()
    count, _by_model = Link.objects.filter(user__in=earlier.affected(User, "chat.linked")).delete()
    return Counter({"Links to Slack and Teams removed again": count})


REPETITION = Repetition({}, _repeat)
