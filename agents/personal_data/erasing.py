"""The only ways to delete what the audit chain has sealed. Each leaves tombstones, so the chain still verifies."""

from typing import Any

from django.db import transaction
from django.db.models import Q, QuerySet

from agents.models import Conversation, Exchange, Run, Step, is_withheld
from agents.oversight.cases.models import Case, Message
from agents.personal_data import sealing
from hrassist.access.privacy.register import in_batches
from hrassist.accounts.models import User
from hrassist.system.audit.erasing import bury, erase_details, hide, in_confidence
from hrassist.system.audit.kinds import Kind
from hrassist.system.audit.models import AuditEntry


@transaction.atomic
def delete_conversations(queryset: QuerySet[Conversation], *, actor: User | None, reason: str) -> int:
    """With their runs, their cases and all that hangs from those. The caller checks for legal holds."""
    rows = list(queryset.values_list("pk", "is_confidential"))
    for batch in in_batches([pk for pk, is_confidential in rows if not is_confidential]):
        conversations = Conversation.objects.filter(pk__in=batch)
        _delete_unseen(Run.objects.filter(is_withheld(), conversation__in=batch), actor, reason)
        # Entries are kept from the people whom a case is closed to only for as long as it exists.
        with_case = Conversation.objects.filter(
            pk__in=Case.objects.filter(conversation__in=batch).values("conversation")
        )
        erase_details(_entries_of(with_case), actor=actor, reason=reason)
        sealing.forget_conversations(conversations, actor=actor, reason=reason)
        conversations.delete()
    for batch in in_batches([pk for pk, is_confidential in rows if is_confidential]):
        with in_confidence():
            conversations = Conversation.objects.filter(pk__in=batch)
            hide(entries := _entries_of(conversations))
            erase_details(entries, actor=actor, reason=reason)
            sealing.forget_conversations(conversations, actor=actor, reason=reason)
            conversations.delete()
    return len(rows)


def _entries_of(conversations: QuerySet[Conversation]) -> QuerySet[AuditEntry]:
    cases = Case.objects.filter(conversation__in=conversations)
    subjects = [f"cases.case:{pk}" for pk in cases.values_list("pk", flat=True)]
    subjects += [f"agents.conversation:{pk}" for pk in conversations.values_list("pk", flat=True)]
    runs = Run.objects.filter(conversation__in=conversations).values("pk")
    return AuditEntry.objects.filter(Q(subject__in=subjects) | Q(run_id__in=runs))


@transaction.atomic
def delete_runs(queryset: QuerySet[Run], *, actor: User | None, reason: str) -> None:
    """Take turns out of conversations, which keep their other turns and their cases."""
    runs = Run.objects.filter(pk__in=list(queryset.values_list("pk", flat=True)))
    conversations = Conversation.objects.filter(pk__in=list(runs.values_list("conversation", flat=True)))
    _delete_unseen(runs.filter(is_withheld()), actor, reason)
    # A prompt repeats the earlier turns, except private ones, and the title repeats the first question.
    prompts = Exchange.objects.filter(step__run__conversation__in=runs.values("conversation"))
    delete_exchanges(prompts, actor=actor, reason=reason)
    _delete_turns(runs, actor, reason)
    delete_conversations(conversations.filter(runs=None, cases=None), actor=actor, reason=reason)
    for conversation in conversations:
        first = conversation.runs.first()
        conversations.filter(pk=conversation.pk).update(title=" ".join(first.text.split())[:80] if first else "")


def _delete_unseen(private: QuerySet[Run], actor: User | None, reason: str) -> None:
    """Their entries were kept from HR by the runs themselves, so they need a mark of their own from now on."""
    for batch in in_batches(list(private.values_list("pk", flat=True))):
        with in_confidence(keeps_details=False):
            hide(AuditEntry.objects.filter(run_id__in=batch))
            _delete_turns(Run.objects.filter(pk__in=batch), actor, reason)


def _delete_turns(runs: QuerySet[Run], actor: User | None, reason: str) -> None:
    ids = [str(pk) for pk in runs.select_for_update().values_list("pk", flat=True)]
    erase_details(AuditEntry.objects.filter(run_id__in=ids), actor=actor, reason=reason)
    bury([ids], actor=actor, reason=reason, what="conversations")
    runs.delete()


def delete_exchanges(queryset: QuerySet[Exchange], *, actor: User | None, reason: str) -> None:
    _delete_parts(queryset, sealing.EXCHANGE, "model exchanges", actor, reason)


@transaction.atomic
def delete_steps(queryset: QuerySet[Step], *, actor: User | None, reason: str) -> None:
    delete_exchanges(Exchange.objects.filter(step__in=queryset), actor=actor, reason=reason)
    _delete_parts(queryset, sealing.STEP, "steps", actor, reason)


def delete_case_messages(queryset: QuerySet[Message], *, actor: User | None, reason: str) -> None:
    _delete_parts(queryset, sealing.CASE_MESSAGE, "case messages", actor, reason)


@transaction.atomic
def _delete_parts(queryset: QuerySet[Any], kind: Kind, what: str, actor: User | None, reason: str) -> None:
    for batch in in_batches(list(queryset.values_list("pk", kind.owner or "pk", kind.number or "pk"))):
        only = Q(*[Q(owner=str(owner), number=number) for _pk, owner, number in batch], _connector=Q.OR)
        owners = {str(owner) for _pk, owner, _number in batch}
        bury([owners], actor=actor, reason=reason, what=what, only=only & Q(kind=kind.name))
        queryset.model._base_manager.filter(pk__in=[pk for pk, _owner, _number in batch]).delete()
