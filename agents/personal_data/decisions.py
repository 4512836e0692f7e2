"""What only confidential HR decides: the fate of a matter after an erasure, and when a locked one opens again."""

from django.db import transaction
from django.db.models import QuerySet
from django.utils import timezone
from django.utils.translation import gettext as _

from agents.models import Conversation, is_locked
from agents.oversight.cases import confidential
from agents.oversight.cases.models import Case
from agents.personal_data import erasing
from hrassist.access.privacy import holds, register, storage
from hrassist.accounts.models import User
from hrassist.employees.models import Employee
from hrassist.errors import Refusal
from hrassist.system.audit import services as audit


def refer(conversations: QuerySet[Conversation], erased: Employee) -> None:
    for conversation in conversations:
        names = dict.fromkeys([*conversation.erased_people.splitlines(), " ".join(erased.name.split())])
        conversation.erased_people = "\n".join(names)
        conversation.save(update_fields=["erased_people"])


def after_erasure(handler: User) -> QuerySet[Conversation]:
    return _handled_by(handler).exclude(erased_people="")


def locked(handler: User) -> QuerySet[Conversation]:
    return _handled_by(handler).filter(is_locked(), user__is_active=True)


@transaction.atomic
def release(conversation: Conversation, *, actor: User) -> None:
    if locked(actor).contains(conversation):
        Conversation.objects.filter(pk=conversation.pk).update(released_at=timezone.now())
        audit.record("conversation.released", actor=actor, subject=conversation, asker=str(conversation.user))


@transaction.atomic
def keep(conversation: Conversation, *, actor: User) -> None:
    if after_erasure(actor).contains(conversation):
        Conversation.objects.filter(pk=conversation.pk).update(erased_people="")
        audit.record("conversation.kept", actor=actor, subject=conversation)


@transaction.atomic
def delete(conversation: Conversation, *, actor: User) -> None:
    holds.take_turn()
    chosen = Conversation.objects.filter(pk=conversation.pk)
    list(chosen.select_for_update(no_key=True))
    if not after_erasure(actor).contains(conversation):
        raise Refusal(_("This conversation no longer waits for a decision."))
    if conversation.cases.exclude(status=Case.Status.CLOSED).exists():
        raise Refusal(_("This conversation has an open case, which has to be closed first."))
    if chosen.filter(user__employee__in=register.held()).exists():
        raise Refusal(_("%s is under a legal hold, so nothing of theirs can be deleted.") % conversation.user)
    erasing.delete_conversations(chosen, actor=actor, reason=register.ERASURE)
    for finish in register.after_erasure():
        finish()
    transaction.on_commit(storage.rebuild)


def _handled_by(handler: User) -> QuerySet[Conversation]:
    conversations = confidential.readable_conversations(handler).filter(is_confidential=True)
    return conversations.select_related("user").order_by("created_at")
