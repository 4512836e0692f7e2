"""Conversations, their runs, and what each run stores."""

import uuid
from decimal import Decimal
from typing import Any, Self

from django.conf import settings
from django.contrib.auth.models import AnonymousUser
from django.db import models, transaction
from django.db.models.functions import Coalesce
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from hrassist.accounts.models import User
from hrassist.system.audit import kinds
from hrassist.system.audit.guards import AppendOnly


class Outcome(models.TextChoices):
    ANSWERED = "answered", _("Answered")
    NOT_FOUND = "not_found", _("Not found")
    DENIED = "denied", _("Not permitted")
    DECLINED = "declined", _("Off topic")
    CLARIFY = "clarify", _("Asked back")
    ESCALATED = "escalated", _("Referred to a person")


def is_locked(path: str = "") -> models.Q:
    """The condition on confidential conversations from before someone else may have got into their owner's account."""
    open_since = Coalesce(f"{path}released_at", f"{path}created_at")
    handed_over = {f"{path}user__handed_over_at__isnull": False, f"{path}user__handed_over_at__gt": open_since}
    return models.Q(**{f"{path}is_confidential": True}, **handed_over)


def is_locked_turn() -> models.Q:
    """As `is_locked`, for private runs. Nobody in HR knows of them, so nobody can release them."""
    return models.Q(
        is_private=True,
        conversation__user__handed_over_at__isnull=False,
        conversation__user__handed_over_at__gt=models.F("created_at"),
    )


def is_withheld(path: str = "") -> models.Q:
    """The condition on runs that nobody in HR may read, though their conversation is open to review."""
    return models.Q(**{f"{path}is_private": True, f"{path}conversation__is_confidential": False})


class ConversationQuerySet(models.QuerySet["Conversation"]):
    def open_to(self, owner: User | AnonymousUser) -> Self:
        """Their own, without the locked ones. Every page, route and tool that an employee uses starts here."""
        if not (isinstance(owner, User) and owner.handed_over_at):
            # Nothing of theirs is locked, and the full query takes long to build.
            return self.filter(user=owner.pk or 0)
        titled = Run.objects.filter(is_locked_turn(), is_withheld(), conversation__user=owner.pk or 0).first_turns()
        return self.filter(user=owner.pk or 0).exclude(is_locked()).exclude(pk__in=titled.values("conversation"))


class RunQuerySet(models.QuerySet["Run"]):
    def open_to(self, owner: User | AnonymousUser) -> Self:
        return self.filter(conversation__in=Conversation.objects.open_to(owner)).exclude(is_locked_turn())

    def first_turns(self) -> Self:
        """Those that their conversation's title repeats."""
        first = Run.objects.filter(conversation=models.OuterRef("conversation")).values("pk")[:1]
        return self.filter(pk=models.Subquery(first))


class Conversation(models.Model):
    id = models.UUIDField(primary_key=True, default=uuid.uuid4, editable=False)
    user = models.ForeignKey(settings.AUTH_USER_MODEL, models.PROTECT, related_name="conversations")
    title = models.CharField(_("title"), max_length=120, blank=True)
    created_at = models.DateTimeField(_("started"), default=timezone.now)
    updated_at = models.DateTimeField(_("last message"), default=timezone.now, db_index=True)
    # Outside ordinary review: only confidential HR may open it.
    is_confidential = models.BooleanField(_("confidential"), default=False, db_default=False)
    # When it was last known to be safe to show to whoever holds the account: see `is_locked`.
    released_at = models.DateTimeField(null=True, blank=True)
    # Erased people whom a confidential conversation belongs to or names, until confidential HR decides about it.
    erased_people = models.TextField(blank=True, default="", db_default="")

    objects = ConversationQuerySet.as_manager()

    class Meta:
        verbose_name = _("transcript")
        indexes = [
            models.Index(fields=["user", "-updated_at"]),
            models.Index(fields=["id"], condition=models.Q(is_confidential=True), name="confidential_conversations"),
        ]

    def __str__(self) -> str:
        return f"Conversation {self.id.hex[:8]}"


class Run(models.Model):
    """One message and the work of answering it."""

    class Status(models.TextChoices):
        QUEUED = "queued", _("Queued")
        RUNNING = "running", _("Running")
        DONE = "done", _("Done")
        FAILED = "failed", _("Failed")

    class Reasoner(models.TextChoices):
        BUILTIN = "builtin", _("Built-in reasoner")
        MODEL = "model", _("Language model")
        FALLBACK = "fallback", _("Built-in reasoner, standing in for the model")

    class Feedback(models.TextChoices):
        UP = "up", _("Helpful")
        DOWN = "down", _("Not helpful")

    UNFINISHED = (Status.QUEUED, Status.RUNNING)

    id = models.UUIDField(primary_key=True, default=uuid.uuid4, editable=False)
    conversation = models.ForeignKey(Conversation, models.CASCADE, related_name="runs")
    text = models.TextField(_("question"))
    idempotency_key = models.CharField(max_length=200, blank=True)
    status = models.CharField(_("status"), max_length=10, choices=Status, default=Status.QUEUED, db_index=True)
    outcome = models.CharField(_("outcome"), max_length=10, choices=Outcome, blank=True)
    reasoner = models.CharField(_("reasoner"), max_length=10, choices=Reasoner, default=Reasoner.BUILTIN)
    answer = models.TextField(_("answer"), blank=True)
    # Copies of {document, section, quote, passage, url, chunk_id}, so a transcript shows what was cited at the time.
    citations = models.JSONField(default=list)
    feedback = models.CharField(_("feedback"), max_length=4, choices=Feedback, blank=True)
    # It may hint at a sensitive matter, so no language model sees it, nor HR unless the conversation is confidential.
    is_private = models.BooleanField(default=False, db_default=False)
    created_at = models.DateTimeField(_("asked"), default=timezone.now, db_index=True)
    finished_at = models.DateTimeField(null=True)

    # The next step belongs to whoever holds the token, until the lease runs out.
    steps_done = models.PositiveIntegerField(default=0)
    lease_token = models.UUIDField(null=True)
    lease_until = models.DateTimeField(default=timezone.now)
    attempts = models.PositiveSmallIntegerField(default=0)

    objects = RunQuerySet.as_manager()

    class Meta:
        ordering = ["created_at"]
        constraints = [
            models.UniqueConstraint(
                fields=["conversation", "idempotency_key"],
                condition=~models.Q(idempotency_key=""),
                name="one_run_per_idempotency_key",
            )
        ]
        # The review queue and the transcript filters read the newest runs of one kind.
        indexes = [
            models.Index(fields=["feedback", "created_at"], name="runs_by_feedback"),
            models.Index(fields=["outcome", "created_at"], name="runs_by_outcome"),
            models.Index(fields=["status", "created_at"], name="runs_by_status"),
            models.Index(fields=["id"], condition=models.Q(is_private=True), name="private_runs"),
        ]

    def __str__(self) -> str:
        return f"Run {self.id.hex[:8]}"

    def save(self, **options: Any) -> None:
        is_new = self._state.adding
        with transaction.atomic(savepoint=False):
            super().save(**options)
            if is_new:
                kinds.stamp(self)
            if self.is_finished and "status" in (options.get("update_fields") or ["status"]):
                self.seal_answer(self.pk)

    @staticmethod
    def seal_answer(run_id: uuid.UUID | str) -> None:
        """Call it in the transaction that finishes a run by `update`."""
        kinds.stamp_stored(kinds.kinds()["answer"], [(str(run_id), 0)])

    @property
    def needs_confidential_case(self) -> bool:
        return self.is_private or self.conversation.is_confidential

    @property
    def is_finished(self) -> bool:
        return self.status not in self.UNFINISHED

    @property
    def proposal(self) -> "Proposal | None":
        """The latest. Chosen here and not in a query, so that a list can prefetch `proposals`."""
        return max(self.proposals.all(), key=lambda proposal: proposal.created_at, default=None)


class Step(AppendOnly):
    """A Thought, an Action and its Observation. A run's steps are its scratchpad, and never change."""

    run = models.ForeignKey(Run, models.CASCADE, related_name="steps")
    number = models.PositiveIntegerField()
    agent = models.CharField(max_length=30)
    thought = models.TextField()
    action = models.CharField(max_length=60)
    action_input = models.JSONField(default=dict)
    observation = models.TextField()
    # The observation as the next step needs it.
    data = models.JSONField(default=dict)
    ms = models.PositiveIntegerField(default=0)
    model_calls = models.PositiveSmallIntegerField(default=0)
    input_tokens = models.PositiveIntegerField(default=0)
    output_tokens = models.PositiveIntegerField(default=0)
    # The part of input_tokens that the provider read from its cache.
    cached_tokens = models.PositiveIntegerField(default=0)
    # The server gave no token counts, so they are our own.
    is_estimated = models.BooleanField(default=False)
    model_ms = models.PositiveIntegerField(default=0)
    # At the prices of the time.
    cost = models.DecimalField(max_digits=18, decimal_places=8, default=0)
    currency = models.CharField(max_length=10, blank=True)
    # What was left out of the prompt to fit the model's window.
    trimmed = models.TextField(blank=True)
    created_at = models.DateTimeField(default=timezone.now)

    class Meta:
        ordering = ["number"]
        constraints = [models.UniqueConstraint(fields=["run", "number"], name="one_step_per_number")]

    def __str__(self) -> str:
        return f"Step {self.number}: {self.action}"

    def save(self, **options: Any) -> None:
        # Each database rounds in its own way, and the seal must be of what is stored.
        self.cost = round(Decimal(self.cost), 8)
        super().save(**options)


class Proposal(models.Model):
    """An action that waits for the employee's yes."""

    MAX_KIND_CHARACTERS = 30
    # The kind that hands a matter to a person. It never expires, and works while the assistant is paused.
    CASE = "case"

    class Status(models.TextChoices):
        OPEN = "open", _("Waiting for a yes")
        CONFIRMED = "confirmed", _("Confirmed")
        DECLINED = "declined", _("Declined")
        REPLACED = "replaced", _("Replaced by a later proposal")
        UNAVAILABLE = "unavailable", _("No longer possible")

    id = models.UUIDField(primary_key=True, default=uuid.uuid4, editable=False)
    run = models.ForeignKey(Run, models.CASCADE, related_name="proposals")
    kind = models.CharField(max_length=MAX_KIND_CHARACTERS)
    action = models.CharField(max_length=60)
    # Each as `agents.tools.base.Option`.
    options = models.JSONField()
    status = models.CharField(max_length=12, choices=Status, default=Status.OPEN)
    # Counted from 1.
    chosen = models.PositiveSmallIntegerField(null=True)
    # The turn that says what came of it.
    settled_by = models.ForeignKey(Run, models.SET_NULL, null=True, related_name="+")
    created_at = models.DateTimeField(default=timezone.now)

    class Meta:
        ordering = ["created_at"]

    def __str__(self) -> str:
        return f"Proposal {self.id.hex[:8]}"

    @property
    def kind_label(self) -> str:
        return self.kind.replace("_", " ").capitalize()


class Exchange(AppendOnly):
    """One request to the model and its reply, for HR alone. Apart from the step, which is read far more often."""

    step = models.ForeignKey(Step, models.CASCADE, related_name="exchanges")
    # JSON, kept as text because PostgreSQL would reorder its keys.
    sent = models.TextField()
    received = models.TextField(blank=True)
    ms = models.PositiveIntegerField()
    error = models.TextField(blank=True)

    class Meta:
        ordering = ["pk"]

    def __str__(self) -> str:
        return f"Exchange {self.pk}"


class DailyTokens(models.Model):
    """A running total, so that checking a limit reads no steps. The row without a user is the company's."""

    day = models.DateField()
    user = models.ForeignKey(settings.AUTH_USER_MODEL, models.CASCADE, null=True, related_name="+")
    tokens = models.PositiveBigIntegerField(default=0)

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["day", "user"], name="one_total_per_day_and_user"),
            models.UniqueConstraint(fields=["day"], condition=models.Q(user=None), name="one_company_total_per_day"),
        ]

    def __str__(self) -> str:
        return f"Tokens on {self.day}"
