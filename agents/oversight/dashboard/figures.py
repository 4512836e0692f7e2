"""A period's figures for one viewer, in a fixed number of queries. Nothing here is given per person."""

import math
from collections import Counter
from dataclasses import dataclass, field
from datetime import date, datetime, time, timedelta
from decimal import Decimal
from functools import cached_property

from django.conf import settings
from django.db.models import Count, Exists, OuterRef, QuerySet, Sum
from django.utils import timezone
from django.utils.formats import date_format

from agents.models import Conversation, Run
from agents.oversight.cases import naming, owners
from agents.oversight.dashboard import counting
from agents.oversight.dashboard.models import COST_PLACES, Fact
from hrassist.accounts.models import User

# The days of each period, and of one column in its charts.
PERIODS = {7: 1, 30: 1, 90: 7, 365: 7}
SMALLEST_GROUP = 5
TOPICS_SHOWN = 8


@dataclass
class Totals:
    first: date
    last: date
    results: Counter[str] = field(default_factory=Counter)
    feedback: Counter[str] = field(default_factory=Counter)
    tokens: int = 0
    scaled_costs: Counter[str] = field(default_factory=Counter)

    @cached_property
    def label(self) -> str:
        return " – ".join(date_format(day, "MONTH_DAY_FORMAT") for day in sorted({self.first, self.last}))

    @property
    def questions(self) -> int:
        return self.results.total()

    @property
    def costs(self) -> dict[str, Decimal]:
        """By currency, since the setting may have changed."""
        return {name: Decimal(cost).scaleb(-COST_PLACES) for name, cost in sorted(self.scaled_costs.items()) if cost}

    @property
    def watt_hours(self) -> float:
        return self.tokens * settings.ENERGY_WH_PER_1000_TOKENS / 1000


@dataclass
class Usage:
    whole: Totals
    columns: list[Totals]
    # How many answers took each number of milliseconds, quickest first.
    times: list[tuple[int, int]]
    # The commonest first. What is left out is in `other_topics`.
    topics: list[tuple[str, int]]
    # A part of the company in which so few people asked that its figures would be theirs.
    is_too_small: bool
    is_incomplete: bool

    @property
    def other_topics(self) -> int:
        return self.whole.questions - sum(count for _topic, count in self.topics)

    def percentile(self, percent: int) -> int | None:
        """The time within which this share of the answers came, by nearest rank."""
        rank = math.ceil(sum(count for _ms, count in self.times) * percent / 100)
        for ms, count in self.times:
            if (rank := rank - count) <= 0:
                return ms
        return None


def usage(user: User, days: int) -> Usage:
    counting.count_latest()
    zone, (first, last) = timezone.get_default_timezone(), _period(days)
    readable = _readable_facts(user)
    facts = readable.filter(day__range=(first, last))
    # Given a range, SQLite would fetch a long period by day and sort it. This makes it walk the index that is in order.
    in_order = readable.exclude(day__lt=first).exclude(day__gt=last) if days > 30 else facts
    whole, columns = _totals(facts, first, last, PERIODS[days])
    times = in_order.values_list("ms").annotate(Count("pk")).order_by("ms")
    topics = in_order.values_list("topic").annotate(count=Count("pk"), people=Count("asker", distinct=True))
    common = [(topic, count) for topic, count, people in topics.order_by("topic") if topic and people >= SMALLEST_GROUP]
    people = facts.values("asker").distinct()[:SMALLEST_GROUP]
    # History is counted newest first, so the period's oldest run is the last to get its fact.
    runs = Run.objects.filter(is_private=False, conversation__is_confidential=False)
    oldest = runs.filter(created_at__gte=datetime.combine(first, time(), zone), finished_at__isnull=False)
    return Usage(
        whole=whole,
        columns=columns,
        times=[(ms, count) for ms, count in times if ms is not None],
        topics=sorted(common, key=lambda row: -row[1])[:TOPICS_SHOWN],
        is_too_small=user.hr_limit is not None and 0 < len(people) < SMALLEST_GROUP,
        is_incomplete=list(oldest.order_by("created_at").values_list("fact", flat=True)[:1]) == [None],
    )


def counted(runs: QuerySet[Run], user: User, days: int) -> QuerySet[Run]:
    """Those of the runs that `usage` counts, so that a figure and the list behind it agree."""
    first, last = _period(days)
    facts = _readable_facts(user).filter(run=OuterRef("pk"), day__range=(first, last))
    # The bound on the date lets the list walk its index. A day's slack allows for a change of time zone.
    since = datetime.combine(first - timedelta(days=1), time(), timezone.get_default_timezone())
    return runs.filter(Exists(facts), created_at__gte=since)


def _period(days: int) -> tuple[date, date]:
    last = timezone.localdate(timezone=timezone.get_default_timezone())
    return last - timedelta(days=days - 1), last


def _readable_facts(user: User) -> QuerySet[Fact]:
    """Joining a year's facts to their conversations is slow, so access is asked for by asker, with the exceptions."""
    facts = Fact.objects.all()
    if not (user.is_hr or user.is_auditor):
        facts = facts.filter(asker__in=owners.reporters_for(user).values("pk"))
    # One that was made confidential after it was counted keeps its facts until the periodic job deletes them.
    moved = Conversation.objects.filter(is_confidential=True).values("pk")
    closed = Run.objects.filter(
        conversation__in=moved.union(Conversation.objects.filter(naming.kept_from(user)).values("pk"))
    )
    return facts.exclude(pk__in=list(Fact.objects.filter(run__in=closed).values_list("pk", flat=True)))


def _totals(facts: QuerySet[Fact], first: date, last: date, width: int) -> tuple[Totals, list[Totals]]:
    """Columns are laid back from the last day, so only the oldest can be short."""
    ends = [last - timedelta(days=back) for back in range(0, (last - first).days + 1, width)]
    whole, columns = Totals(first, last), [Totals(max(first, end - timedelta(days=width - 1)), end) for end in ends]
    groups = facts.values_list("day", "result", "feedback", "currency")
    for day, result, feedback, currency, count, tokens, cost in groups.annotate(
        Count("pk"), Sum("tokens"), Sum("cost")
    ):
        column = columns[(last - day).days // width]
        column.results[result] += count
        column.feedback[feedback] += count
        column.tokens += tokens
        column.scaled_costs[currency] += cost
    for column in columns:
        whole.results.update(column.results)
        whole.feedback.update(column.feedback)
        whole.tokens += column.tokens
        whole.scaled_costs.update(column.scaled_costs)
    return whole, columns[::-1]
