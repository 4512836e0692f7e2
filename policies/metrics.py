from collections.abc import Iterator

from django.db.models import Count, Min
from prometheus_client.core import Metric

from hrassist.system.running.metrics import age_seconds, gauge
from policies import indexing
from policies.models import Version


def collect() -> Iterator[Metric]:
    queue = Version.objects.filter(status__in=indexing.UNFINISHED).aggregate(count=Count("*"), first=Min("created_at"))
    yield gauge("indexing_queue", "Documents waiting or being indexed.", queue["count"])
    yield gauge("indexing_oldest_seconds", "Age of the oldest such document.", age_seconds(queue["first"]))
