"""What the audit chain covers of a conversation, and how that is erased without breaking the chain."""

from collections.abc import Iterator
from typing import Any

from django.db.models import Exists, OuterRef, Q, QuerySet, Subquery

from agents.models import Conversation, Run
from agents.oversight.cases.models import Case
from hrassist.accounts.models import User
from hrassist.system.audit import chain, erasing, kinds
from hrassist.system.audit.kinds import Kind

QUESTION = Kind(
    "question",
    "The message of run {owner}",
    "agents.Run",
    owner="pk",
    number=None,
    columns=("conversation_id", "conversation__user_id", "text", "created_at"),
)
ANSWER = Kind(
    "answer",
    "The answer of run {owner}",
    "agents.Run",
    owner="pk",
    number=None,
    columns=("status", "outcome", "reasoner", "answer", "citations", "finished_at"),
    due=~Q(status__in=Run.UNFINISHED),
)
STEP = Kind(
    "step",
    "Step {number} of run {owner}",
    "agents.Step",
    owner="run_id",
    number="number",
    columns=(
        *("agent", "thought", "action", "action_input", "observation", "data", "trimmed", "created_at"),
        *("ms", "model_calls", "model_ms", "input_tokens", "output_tokens", "cached_tokens", "is_estimated"),
        *("cost", "currency"),
    ),
)
EXCHANGE = Kind(
    "exchange",
    "Model exchange {number} of run {owner}",
    "agents.Exchange",
    owner="step__run_id",
    number="pk",
    columns=("step__number", "sent", "received", "ms", "error"),
)
CASE_MESSAGE = Kind(
    "case_message",
    "Message {number} of case {owner}",
    "cases.Message",
    owner="case_id",
    number="pk",
    columns=("author_id", "is_from_hr", "text", "created_at"),
)
KINDS = (QUESTION, STEP, EXCHANGE, ANSWER, CASE_MESSAGE)


def forget(runs: QuerySet[Run], *, actor: User | None, reason: str) -> None:
    """Call it in the transaction that deletes these runs, just before. A conversation's cases go with its last run."""
    chosen = Run.objects.filter(pk__in=runs.values("pk"))
    others = Run.objects.filter(conversation=OuterRef("conversation")).exclude(pk__in=runs.values("pk"))
    cases = Case.objects.filter(~Exists(others), conversation__in=chosen.values("conversation"))
    erasing.bury(_locked_ids(chosen, cases), actor=actor, reason=reason, what="conversations")


def forget_conversations(conversations: QuerySet[Conversation], *, actor: User | None, reason: str) -> None:
    """As `forget`, for whole conversations, including one that holds a case and no run."""
    ids = conversations.values("pk")
    with chain.locked():
        for _batch in _locked_ids(Conversation.objects.filter(pk__in=ids)):
            pass
        owners = _locked_ids(Run.objects.filter(conversation__in=ids), Case.objects.filter(conversation__in=ids))
        erasing.bury(owners, actor=actor, reason=reason, what="conversations")


def asker_of_entry() -> Subquery:
    """For a query of audit entries: the id of the account whose run an entry came from."""
    return Subquery(Run.objects.filter(pk=OuterRef("run_id")).order_by().values("conversation__user_id"))


def _locked_ids(*querysets: QuerySet[Any]) -> Iterator[list[str]]:
    # Locked, so that no worker adds a step or a message that would then be deleted without a tombstone.
    for rows in querysets:
        for batch in kinds.batches(rows.select_for_update()):
            yield [str(pk) for (pk,) in batch]
