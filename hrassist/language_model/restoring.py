"""After a restore, nothing is sent to a model that has been disconnected since the backup."""

from collections import Counter

from django.db.models import Q

from hrassist.backup.earlier import Earlier, Repetition
from hrassist.language_model import services
from hrassist.language_model.models import Connection


def _repeat(earlier: Earlier) -> Counter[str]:
    removed = list(earlier.affected(Connection, "model.removed"))
    for connection in removed:
        services.remove(connection, actor=None)
    return Counter({"Language models disconnected again": len(removed)})


REPETITION = Repetition({Connection: Q()}, _repeat)
