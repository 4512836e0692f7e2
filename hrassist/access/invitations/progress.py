"""Who has joined, who was invited and who cannot be reached by email."""

from django.db.models import Case, Count, F, Q, QuerySet, TextChoices, Value, When
from django.db.models.functions import Lower
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from hrassist.access.company import profile
from hrassist.access.invitations.models import Invitation
from hrassist.employees.models import Employee
from hrassist.system.mail.models import Message


class Stage(TextChoices):
    JOINED = "joined", _("Joined")
    INVITED = "invited", _("Invited")
    NEEDS_NEW = "needs_new", _("Needs a new invitation")
    EXPIRED = "expired", _("Invitation expired")
    NOT_INVITED = "not_invited", _("Not invited yet")
    NO_ADDRESS = "no_address", _("No email of their own")
    SUSPENDED = "suspended", _("Suspended")


def without_address() -> Q:
    """The condition on employees with no email of their own. Anyone who reads a shared one could take the account."""
    present = Employee.objects.exclude(state=Employee.State.LEFT).annotate(mailbox=Lower("email"))
    shared = present.values("mailbox").annotate(people=Count("pk")).filter(people__gt=1).values("mailbox")
    return ~Q(email__contains="@") | Q(pk__in=present.filter(mailbox__in=shared).values("pk"))


def with_useless_invitation() -> Q:
    """Its email was refused or went to an earlier address, or its code was printed by someone who has since left."""
    undelivered = Message.objects.filter(status__in=[Message.Status.FAILED, Message.Status.DISCARDED])
    emailed = Invitation.objects.exclude(sent_to="")
    useless = emailed.filter(
        ~Q(sent_to=F("employee__email")) | Q(mail_key__in=undelivered.values("key"))
    ) | Invitation.objects.filter(sent_to="").exclude(issued_by__is_active=True)
    return Q(pk__in=useless.values("employee"))


def stage() -> Case:
    return Case(
        When(user__is_active=False, then=Value(Stage.SUSPENDED.value)),
        When(user__last_login__isnull=False, then=Value(Stage.JOINED.value)),
        When(with_useless_invitation(), then=Value(Stage.NEEDS_NEW.value)),
        When(invitation__expires_at__gt=timezone.now(), then=Value(Stage.INVITED.value)),
        When(invitation__isnull=False, then=Value(Stage.EXPIRED.value)),
        When(without_address(), then=Value(Stage.NO_ADDRESS.value)),
        default=Value(Stage.NOT_INVITED.value),
    )


def group(unit: str = "", location: str = "") -> QuerySet[Employee]:
    chosen = {name: value for name, value in (("unit", unit), ("location", location)) if value}
    return profile.admitted_employees().filter(**chosen)


def counts(people: QuerySet[Employee]) -> dict[Stage, int]:
    found = dict(people.annotate(stage=stage()).values_list("stage").annotate(Count("pk")).order_by())
    return {stage: found.get(stage.value, 0) for stage in Stage}
