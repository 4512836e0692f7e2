"""Legal holds, and the checks that every change to personal data begins with."""

from django.db import transaction
from django.utils.translation import gettext as _

from hrassist.access.privacy.models import Hold
from hrassist.accounts.models import User
from hrassist.employees.models import Employee
from hrassist.errors import Refusal
from hrassist.system import generations
from hrassist.system.audit import services as audit

MAX_REASON = 500


def take_turn() -> None:
    """Locks one row until the transaction ends, so that no purge or erasure overlooks a hold that is being placed."""
    generations.advance("privacy")


def check_hr(actor: User | None) -> None:
    if actor is not None and not actor.is_hr:
        raise Refusal(_("Only HR for the whole company can do this."))


def checked_reason(reason: str) -> str:
    reason = " ".join(reason.replace("\0", "").encode(errors="replace").decode().split())
    if not 0 < len(reason) <= MAX_REASON:
        raise Refusal(_("Give a reason of at most %d characters.") % MAX_REASON)
    return reason


@transaction.atomic
def place(employee: Employee, reason: str, *, actor: User | None) -> None:
    check_hr(actor)
    reason = checked_reason(reason)
    take_turn()
    if not Hold.objects.get_or_create(employee_id=employee.pk, defaults={"reason": reason})[1]:
        raise Refusal(_("%s is already under a legal hold.") % employee.name)
    audit.record("privacy.hold_placed", actor=actor, subject=Employee.objects.get(pk=employee.pk), reason=reason)


@transaction.atomic
def lift(employee: Employee, reason: str, *, actor: User | None) -> None:
    check_hr(actor)
    if actor is not None and actor.pk == employee.user_id:
        raise Refusal(_("You cannot lift a legal hold on yourself."))
    reason = checked_reason(reason)
    take_turn()
    if not Hold.objects.filter(employee_id=employee.pk).delete()[0]:
        raise Refusal(_("%s is not under a legal hold.") % employee.name)
    audit.record("privacy.hold_lifted", actor=actor, subject=Employee.objects.get(pk=employee.pk), reason=reason)
