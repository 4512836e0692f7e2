"""What HR and administrators can do about email that has not gone out."""

from django.db import transaction
from django.db.models import Q, QuerySet
from django.utils import timezone
from django.utils.translation import gettext as _

from hrassist.accounts.models import User
from hrassist.errors import Refusal
from hrassist.system.audit import services as audit
from hrassist.system.mail import addresses
from hrassist.system.mail.models import ERASED, Message


def troubled(user: User) -> QuerySet[Message]:
    """Those that have failed at least once.

    Even a recipient shows that a confidential case exists, and any handler may be excluded from it. So mail
    about one is listed for nobody but the person to whom it was addressed.
    """
    if not user.has_perm("mail.view_message"):
        return Message.objects.none()
    own = [user.email, getattr(getattr(user, "employee", None), "email", "")]
    return Message.objects.exclude(problem="").filter(Q(is_confidential=False) | Q(recipient__in=own))


@transaction.atomic
def retry(message: Message, *, actor: User) -> None:
    if not addresses.is_valid(message.recipient) or not (message.subject or message.body):
        raise Refusal(_("This is not an email address, so trying again cannot help."))
    later = Message.objects.exclude(series="").filter(series=message.series, pk__gt=message.pk)
    if later.filter(status=Message.Status.SENT).exists():
        raise Refusal(_("A newer email about the same meeting has been sent, so this one is out of date."))
    fresh = {"status": Message.Status.WAITING, "due_at": timezone.now(), "failing_since": None, "problem": ""}
    if _failed(message, actor).update(**fresh):
        audit.record("mail.retried", actor=actor, subject=message)


@transaction.atomic
def discard(message: Message, *, actor: User) -> None:
    if _failed(message, actor).update(status=Message.Status.DISCARDED, **ERASED):
        audit.record("mail.discarded", actor=actor, subject=message)


def _failed(message: Message, actor: User) -> QuerySet[Message]:
    return troubled(actor).filter(pk=message.pk, status=Message.Status.FAILED)
