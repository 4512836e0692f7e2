"""Questions in figures for the operator. Outcomes are left out: in a small company, one referral is one person."""

import math
from collections import Counter
from collections.abc import Iterator
from datetime import timedelta

from django.db.models import Count, Min, Sum
from django.utils import timezone
from prometheus_client.core import Metric

from agents.models import DailyTokens, Run, Step
from hrassist.system.running.metrics import age_seconds, gauge, gauges

# A window and not a running total, which would read every run and shrink whenever retention deletes some.
WINDOW = timedelta(minutes=5)
# Only the time of asking has an index. A run that takes longer than this shows in the queue's age instead.
LONGEST_RUN = timedelta(hours=1)
PERCENTILES = (50, 95, 99)


def collect() -> Iterator[Metric]:
    yield from _queue()
    yield from _recent()
    today = DailyTokens.objects.filter(day=timezone.localdate(timezone=timezone.get_default_timezone()), user=None)
    used = today.values_list("tokens", flat=True).first() or 0
    yield gauge("tokens_today", "Model tokens counted against the company's daily limit.", used)


def _queue() -> Iterator[Metric]:
    unfinished = Run.objects.filter(status__in=Run.UNFINISHED).order_by()
    rows = list(unfinished.values_list("status").annotate(Count("status"), Min("created_at")))
    counts = {status: count for status, count, _asked in rows}
    by_status = {status.value: counts.get(status, 0) for status in Run.UNFINISHED}
    yield gauges("runs_unfinished", "Questions not yet answered.", "status", by_status)
    oldest = min((asked for _status, _count, asked in rows), default=None)
    yield gauge("runs_oldest_seconds", "Age of the oldest question not yet answered.", age_seconds(oldest))


def _recent() -> Iterator[Metric]:
    since = timezone.now() - WINDOW
    ended = Run.objects.filter(created_at__gte=since - LONGEST_RUN, finished_at__gte=since).order_by()
    rows = list(ended.values_list("status", "reasoner", "created_at", "finished_at"))

    counts = Counter(value for status, reasoner, *_times in rows for value in (status, reasoner))
    by_status = {status.value: counts[status] for status in (Run.Status.DONE, Run.Status.FAILED)}
    yield gauges("recent_runs", "Questions that ended in the last five minutes.", "status", by_status)
    by_reasoner = {reasoner: counts[reasoner] for reasoner in Run.Reasoner.values}
    yield gauges("recent_runs_by_reasoner", "The same, by what answered them.", "reasoner", by_reasoner)

    seconds = sorted(
        (end - start).total_seconds() for status, _reasoner, start, end in rows if end and status == Run.Status.DONE
    )
    ranks = {str(p): seconds[math.ceil(len(seconds) * p / 100) - 1] if seconds else math.nan for p in PERCENTILES}
    yield gauges("recent_answer_seconds", "From question to answer, for those that were done.", "percentile", ranks)

    with_model = ended.exclude(reasoner=Run.Reasoner.BUILTIN)
    sums = {kind: Sum(f"{kind}_tokens", default=0) for kind in ("input", "cached", "output")}
    tokens = Step.objects.filter(run__in=with_model).aggregate(**sums)
    yield gauges("recent_tokens", "Model tokens of those questions. Cached is a part of input.", "kind", tokens)
