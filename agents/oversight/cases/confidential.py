"""Who may read which conversation. Every list, count, transcript, case and audit entry in the admin starts here."""

from collections.abc import Sequence
from typing import Any
from uuid import UUID

from django.db import connection, transaction
from django.db.models import CharField, F, Q, QuerySet, Value
from django.db.models.functions import Cast, Concat, Replace
from django.db.models.lookups import In
from django.utils import timezone
from django.utils.translation import gettext as _

from agents.models import Conversation, Run, is_withheld
from agents.oversight.cases import naming, owners
from agents.oversight.cases.models import Case
from hrassist.accounts.models import User
from hrassist.employees.models import Employee
from hrassist.errors import Refusal
from hrassist.schedule.leave.models import LeaveRequest
from hrassist.system.audit import services as audit
from hrassist.system.audit.models import AuditEntry

SEARCHED = "transcript.searched_in_confidence"

# HR limited to at least one person in this many fills a page sooner by walking back from the company's newest run.
WIDE_ONE_IN = 20


def _may_read(user: User, path: str = "", *, by_person: bool = True) -> Q:
    """The condition on conversations, which `path` leads to. `by_person` changes the database's route, not the rows."""
    allowed, ordinary = Q(pk__in=[]), Q(**{f"{path}is_confidential": False})
    if user.is_hr or user.is_auditor:
        allowed |= ordinary
    elif user.hr_limit:
        # Adding nothing keeps SQLite from starting at the index on people.
        asker = F(f"{path}user_id") if by_person else F(f"{path}user_id") + 0
        allowed |= ordinary & Q(In(asker, owners.reporters_for(user).values("pk")))
    allowed &= ~naming.kept_from(user, path)
    if user.is_confidential_hr:
        allowed |= Q(**{f"{path}is_confidential": True}) & ~owners.barred(user, path)
    return allowed


def readable_conversations(user: User) -> QuerySet[Conversation]:
    return Conversation.objects.filter(_may_read(user))


def readable_runs(user: User) -> QuerySet[Run]:
    return Run.objects.filter(_may_read(user, "conversation__"), ~is_withheld()).select_related("conversation__user")


def listed_runs(user: User) -> QuerySet[Run]:
    """`readable_runs` for a list by date, where SQLite would sort every run of a large part of the company."""
    is_wide = (
        connection.vendor == "sqlite"
        and user.hr_limit is not None
        and owners.reporters_for(user).count() * WIDE_ONE_IN >= User.objects.count()
    )
    condition = _may_read(user, "conversation__", by_person=not is_wide)
    return Run.objects.filter(condition, ~is_withheld()).select_related("conversation__user")


def readable_cases(user: User) -> QuerySet[Case]:
    """Nobody handles their own, and an auditor handles none."""
    if user.is_auditor:
        return Case.objects.none()
    cases = Case.objects.filter(_may_read(user, "conversation__")).exclude(conversation__user=user)
    return cases.select_related("conversation__user", "owner")


def readable_entries(user: User) -> QuerySet[AuditEntry]:
    """The audit trail without what concerns a conversation that is confidential or about this person, and closed."""
    closed = Conversation.objects.filter(Q(is_confidential=True) | naming.kept_from(user)).exclude(_may_read(user))
    entries = AuditEntry.objects.alias(bare_subject=Replace("subject", Value("-")))
    for condition in (*_concerning(closed), Q(run_id__in=Run.objects.filter(is_withheld()).values("pk"))):
        entries = entries.exclude(condition)
    if not user.is_confidential_hr:
        entries = entries.filter(hidden=None)
        # Conversations that earlier releases purged left no note of whether they were confidential.
        of_cases = Q(event__startswith="case.") | Q(event="conversation.made_confidential")
        entries = entries.exclude(of_cases & Q(content=None)).exclude(event=SEARCHED)
    if user.hr_limit is None:
        return entries
    # Only what is known to concern their own people: an import's or a sync's entry can name anyone.
    people = Employee.objects.filter(user.hr_limit.covers())
    subjects = (people, User.objects.filter(employee__in=people), LeaveRequest.objects.filter(employee__in=people))
    outside_chat = Q(*[Q(subject__in=_as_subjects(rows)) for rows in subjects], _connector=Q.OR) & Q(run_id=None)
    return entries.filter(Q(*_concerning(readable_conversations(user)), outside_chat, _connector=Q.OR))


def _concerning(conversations: QuerySet[Conversation]) -> list[Q]:
    # PostgreSQL writes a UUID with hyphens and SQLite without.
    ids = Replace(Cast("pk", CharField()), Value("-"))
    names = conversations.values(name=Concat(Value("agents.conversation:"), ids, output_field=CharField()))
    return [
        Q(run_id__in=Run.objects.filter(conversation__in=conversations).values("pk")),
        Q(subject__in=_as_subjects(Case.objects.filter(conversation__in=conversations))),
        Q(bare_subject__in=names),
    ]


def _as_subjects(rows: QuerySet[Any]) -> QuerySet[Any, Any]:
    prefix = Value(f"{rows.model._meta.label_lower}:")
    return rows.values(subject_name=Concat(prefix, Cast("pk", CharField()), output_field=CharField()))


@transaction.atomic
def mark(
    conversation: Conversation, *, actor: User, run_id: UUID | None = None, disclosures: Sequence[str] = ()
) -> None:
    """Move a conversation and its cases out of ordinary review, for good. Its employee or a reviewer may.

    Its cases are kept from whomever it, or one of `disclosures`, is about.
    """
    stored = Conversation.objects.select_for_update(no_key=True).get(pk=conversation.pk)
    if actor.pk != stored.user_id and (
        actor.is_auditor or not readable_conversations(actor).filter(pk=stored.pk).exists()
    ):
        raise Refusal(_("Only someone who may review this conversation can move it."))
    conversation.is_confidential = True
    if not stored.is_confidential:
        # It was open to the account until now, so an earlier handover does not lock it.
        stored.is_confidential, stored.released_at = True, timezone.now()
        stored.save(update_fields=["is_confidential", "released_at"])
        asker = str(stored.user)
        audit.record("conversation.made_confidential", actor=actor, subject=stored, run_id=run_id, asker=asker)
    for case in stored.cases.all():
        owners.note_subjects(case, disclosures)
        owners.keep_owned(case, run_id=run_id)
