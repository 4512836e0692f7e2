"""After a restore, nothing is sent a second time, and a link that has since been replaced stays gone."""

from collections import Counter

from django.db.models import Q

from agents.channels.messaging import queue
from agents.channels.messaging.models import Job, Link
from hrassist.backup.earlier import Earlier, Repetition


def _repeat(earlier: Earlier) -> Counter[str]:
    done = {row["key"] for row in earlier.rows(Job)}
    queue.unfinished().filter(key__in=done.intersection(queue.unfinished().values_list("key", flat=True))).delete()
    relinked = [int(subject.partition(":")[2]) for subject in earlier.subjects("chat.linked")]
    count, _by_model = Link.objects.filter(user__in=relinked).delete()
    return Counter({"Links to Slack and Teams removed again": count})


REPETITION = Repetition({Job: Q(stage=Job.Stage.DONE)}, _repeat)
