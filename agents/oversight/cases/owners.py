"""Who may handle a case, whose turn it is, and the emails that tell them. No email says who asked, or what."""

from collections.abc import Iterable, Sequence
from datetime import date, timedelta
from itertools import islice
from uuid import UUID, uuid4

from django.conf import settings
from django.db.models import BigIntegerField, Count, Q, QuerySet
from django.db.models.functions import Cast, Substr
from django.urls import reverse
from django.utils import timezone
from django.utils.translation import gettext as _

from agents.models import Conversation, is_locked
from agents.oversight.cases import naming
from agents.oversight.cases.models import Case
from hrassist.access.logins.roles import managing_beyond
from hrassist.accounts.models import Role, RoleGrant, User
from hrassist.schedule.worktime.schedules import schedules_for
from hrassist.system.audit import services as audit
from hrassist.system.audit.models import AuditEntry
from hrassist.system.mail import outbox

LOOK_AHEAD_DAYS = 366


def holders(role: Role) -> QuerySet[User]:
    return User.objects.filter(is_active=True, role_grants__role=role).order_by("name", "pk")


def excluded_by(reporter: User) -> QuerySet[User]:
    """As far as the reporter may be told: a locked report must not show in the list."""
    return User.objects.filter(cases_kept_from__conversation__in=Conversation.objects.open_to(reporter)).distinct()


def barred(handler: User, path: str = "") -> Q:
    """The condition on conversations, which `path` leads to, that this handler may not read once confidential."""
    excluding = Case.objects.filter(excluded=handler)
    by_locked = excluding.filter(is_locked("conversation__"))
    # Whoever got into the account must not be able to take an earlier report from its handlers.
    left_out = Q(**{f"{path}user__in": by_locked.values("conversation__user")}) | (
        Q(**{f"{path}user__in": excluding.values("conversation__user")}) & ~is_locked(path)
    )
    return Q(**{f"{path}user": handler}) | left_out | naming.kept_from(handler, path) | naming.about(handler, path)


def reporters_for(limited: User) -> QuerySet[User]:
    """Whose conversations are open to limited HR.

    Not those of anyone who is or was in HR, or who manages someone outside the limit: they can show other people.
    """
    if limited.hr_limit is None:
        return User.objects.none()
    wider = RoleGrant.objects.filter(role=Role.HR).exclude(user=limited).values("user")
    revoked = AuditEntry.objects.filter(event="role.revoked", subject__startswith="accounts.user:")
    former = revoked.values(user=Cast(Substr("subject", len("accounts.user:") + 1), BigIntegerField()))
    covered = User.objects.filter(limited.hr_limit.covers("employee__"))
    covered = covered.exclude(employee__pk__in=managing_beyond(limited.hr_limit))
    return covered.exclude(pk__in=wider).exclude(pk__in=former)


def handlers_for(reporter: User, *, is_confidential: bool) -> QuerySet[User]:
    if not is_confidential:
        people = holders(Role.HR).exclude(pk=reporter.pk)
        limited = [person for person in people.prefetch_related("role_grants") if person.hr_limit]
        return people.exclude(pk__in=[each.pk for each in limited if not reporters_for(each).contains(reporter)])
    return holders(Role.CONFIDENTIAL_HR).exclude(pk=reporter.pk).exclude(pk__in=excluded_by(reporter))


def handlers(case: Case) -> QuerySet[User]:
    """Without anyone whom the case is kept from."""
    conversation = Conversation.objects.filter(pk=case.conversation_id)
    if not case.is_confidential:
        people = handlers_for(case.reporter, is_confidential=False)
        return people.exclude(cases_closed_to__conversation=case.conversation_id)
    people = holders(Role.CONFIDENTIAL_HR)
    out = [each.pk for each in people.select_related("employee") if conversation.filter(barred(each)).exists()]
    return people.exclude(pk__in=out)


def note_subjects(case: Case, disclosures: Sequence[str] = ()) -> None:
    """Store whom a confidential case is about, so that no later import of a name or a manager opens it to them."""
    conversation = Conversation.objects.filter(pk=case.conversation_id)
    for person in holders(Role.CONFIDENTIAL_HR).exclude(pk=case.reporter.pk).select_related("employee"):
        is_accused = any(naming.is_named(person, text, reporter=case.reporter) for text in disclosures)
        if is_accused or conversation.filter(naming.about(person)).exists():
            case.kept_from.add(person)


def next_owner(case: Case) -> User | None:
    """The least busy handler. Only cases of its kind count, or the choice would show who has confidential ones."""
    alike = Q(owned_cases__status=Case.Status.OPEN, owned_cases__conversation__is_confidential=case.is_confidential)
    return handlers(case).annotate(load=Count("owned_cases", filter=alike)).order_by("load", "pk").first()


def due_date(owner: User | None) -> date:
    """In the owner's working days; Monday to Friday when those are not known."""
    today, wanted = timezone.localdate(), settings.CASE_WORKING_DAYS
    days = [today + timedelta(days=number) for number in range(1, LOOK_AHEAD_DAYS)]
    worked = []
    if employee := getattr(owner, "employee", None):
        worked = list(islice(filter(schedules_for([employee])[employee.pk].works_on, days), wanted))
    return (worked or [day for day in days if day.weekday() < 5][:wanted])[-1]


def keep_owned(case: Case, *, run_id: UUID | None = None) -> None:
    """Find another owner if the present one may no longer handle the case. Call it under the conversation's lock."""
    if case.owner_id and handlers(case).filter(pk=case.owner_id).exists():
        return
    owner = next_owner(case)
    if owner == case.owner:
        return
    case.owner = owner
    case.save(update_fields=["owner"])
    audit.record("case.reassigned", actor=None, subject=case, run_id=run_id, owner=str(owner or _("nobody")))
    if owner and case.status != Case.Status.CLOSED:
        tell_owner(case, _("Case %s is now yours") % case)


def tell_owner(case: Case, subject: str) -> None:
    tell(case, handlers(case).filter(pk__in=[case.owner_id]), subject)


def tell(case: Case, people: Iterable[User], subject: str) -> None:
    """One email each: a list of recipients would show who was left out."""
    link = outbox.absolute(reverse("admin:cases_case_change", args=[case.pk]))
    body = _("%(subject)s. An answer is due by %(due)s.\n\nSign in to read it: %(link)s\n") % {
        "subject": subject,
        "due": case.due_on.isoformat(),
        "link": link,
    }
    for person in people:
        outbox.queue(f"case:{uuid4()}", [address_of(person)], subject, body, is_confidential=case.is_confidential)


def address_of(user: User) -> str:
    employee = getattr(user, "employee", None)
    return (employee.email if employee else "") or user.email
