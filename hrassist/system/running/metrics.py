"""Prometheus metrics. Each is read from the database through an index, so every web process reports the same."""

from collections.abc import Iterator, Mapping
from datetime import datetime

from django.conf import settings
from django.db.models import Count, Min
from django.db.models.functions import Now
from django.utils import timezone
from django.utils.module_loading import import_string
from prometheus_client import generate_latest
from prometheus_client.core import GaugeMetricFamily, Metric
from prometheus_client.registry import Collector

from hrassist.models import Lease
from hrassist.system.audit.models import Seal
from hrassist.system.mail.models import Message
from hrassist.system.running import leases


def gauge(name: str, meaning: str, value: float) -> Metric:
    return GaugeMetricFamily(f"hrassist_{name}", meaning, value)


def gauges(name: str, meaning: str, label: str, values: Mapping[str, float]) -> Metric:
    """The keys of `values` must be the program's own constants, never stored text."""
    family = GaugeMetricFamily(f"hrassist_{name}", meaning, labels=[label])
    for key, value in values.items():
        family.add_metric([str(key)], value)
    return family


def age_seconds(since: datetime | None) -> float:
    return max(0, (timezone.now() - since).total_seconds()) if since else 0


def exposition() -> bytes:
    return generate_latest(_Installation())


class _Installation(Collector):
    def collect(self) -> Iterator[Metric]:
        yield from _platform()
        for name in settings.METRICS:
            yield from import_string(name)()


def _platform() -> Iterator[Metric]:
    workers = Lease.objects.filter(name__startswith=leases.WORKER, until__gt=Now())
    # Without Redis, the one worker is inside the process that is answering.
    yield gauge("workers", "Worker processes that are alive.", workers.count() if settings.REDIS_URL else 1)
    yield gauge("audit_unsealed", "Rows not yet in the audit chain.", Seal.objects.filter(position=None).count())
    waiting = Message.objects.filter(status=Message.Status.WAITING).aggregate(count=Count("*"), first=Min("created_at"))
    failed = Message.objects.filter(status=Message.Status.FAILED).count()
    yield gauges("mail", "Emails not delivered.", "status", {"waiting": waiting["count"], "failed": failed})
    yield gauge("mail_oldest_seconds", "Age of the oldest waiting email.", age_seconds(waiting["first"]))
