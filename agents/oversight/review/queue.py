"""Which runs wait for review, and in what order. Each reason is one walk along an index; nothing is counted."""

from dataclasses import dataclass
from datetime import timedelta
from functools import cached_property
from uuid import UUID

from django.db.models import Exists, OuterRef, Q, QuerySet
from django.utils import timezone

from agents.models import Outcome, Run
from agents.oversight.cases import confidential
from agents.oversight.review.models import Flag, Reason, Review
from hrassist.accounts.models import User

# A run's id is random, so those below a bound are a fair sample that is the same on every visit.
SAMPLE_ONE_IN = 20
SAMPLE_BELOW = UUID(int=2**128 // SAMPLE_ONE_IN)
SAMPLE_DAYS = 30
FLAGGED = (Reason.RETRIED, Reason.UNAPPROVED_RULE)


def _condition(reason: Reason) -> Q:
    if reason in FLAGGED:
        return Q(Exists(Flag.objects.filter(run=OuterRef("pk"), reason=reason)))
    return {
        Reason.THUMBS_DOWN: Q(feedback=Run.Feedback.DOWN),
        Reason.NOT_FOUND: Q(outcome=Outcome.NOT_FOUND),
        Reason.FAILED: Q(status=Run.Status.FAILED),
        Reason.SAMPLE: Q(created_at__gte=timezone.now() - timedelta(days=SAMPLE_DAYS)),
    }[reason]


def reasons(run: Run) -> list[Reason]:
    """The most pressing first. Prefetch `flags` for a list."""
    found = {flag.reason for flag in run.flags.all()}
    holds = {
        Reason.THUMBS_DOWN: run.feedback == Run.Feedback.DOWN,
        Reason.NOT_FOUND: run.outcome == Outcome.NOT_FOUND,
        Reason.FAILED: run.status == Run.Status.FAILED,
    }
    pressing = [reason for reason in Reason if holds.get(reason) or reason in found]
    return pressing or ([Reason.SAMPLE] if run.pk < SAMPLE_BELOW else [])


@dataclass(frozen=True)
class Queue:
    """One reviewer's view: of one reason, or of all with each run under its most pressing."""

    user: User
    only: Reason | None = None

    @property
    def reasons(self) -> list[Reason]:
        return [self.only] if self.only else list(Reason)

    def newest(self, size: int) -> dict[Reason, list[UUID]]:
        """The ids of each reason's first runs."""
        return {reason: list(self.waiting(reason).values_list("pk", flat=True)[:size]) for reason in self.reasons}

    def waiting(self, reason: Reason, *, after: Run | None = None) -> QuerySet[Run]:
        """Newest first."""
        runs = self._with(reason, self._open)
        if after:
            runs = runs.filter(created_at__lte=after.created_at).exclude(created_at=after.created_at, pk__gte=after.pk)
        return runs

    def _with(self, reason: Reason, runs: QuerySet[Run]) -> QuerySet[Run]:
        if reason == Reason.SAMPLE or not self.only:
            for earlier in list(Reason)[: list(Reason).index(reason)]:
                runs = runs.exclude(_condition(earlier))
        if reason in FLAGGED:
            runs = runs.filter(flags__reason=reason).order_by("-flags__asked_at", "-pk")
        else:
            runs = runs.filter(_condition(reason)).order_by("-created_at", "-pk")
        if reason == Reason.SAMPLE:
            runs = runs.filter(pk__lt=SAMPLE_BELOW)
        return runs

    def assigned(self) -> QuerySet[Run]:
        """To this reviewer, whether or not the run has a reason of its own."""
        mine = Review.objects.filter(assignee=self.user, verdict="").values("run")
        return self._open.filter(pk__in=mine).order_by("-created_at")

    def next_after(self, run: Run | None) -> Run | None:
        """The next down the queue that is not a colleague's. From a run outside the queue, the first."""
        place = next((reason for reason in reasons(run) if reason in self.reasons), None) if run else None
        free = Q(review__assignee=None) | Q(review__assignee=self.user)
        for reason in self.reasons[self.reasons.index(place) if place else 0 :]:
            if found := self.waiting(reason, after=run if reason == place else None).filter(free).first():
                return found
        return None

    @cached_property
    def _open(self) -> QuerySet[Run]:
        return (
            confidential.listed_runs(self.user)
            .exclude(conversation__user=self.user)
            .exclude(status__in=Run.UNFINISHED)
            .filter(Q(review=None) | Q(review__verdict=""))
            .exclude(corrections__isnull=False)
        )
