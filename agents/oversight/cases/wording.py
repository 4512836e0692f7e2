"""What an employee is told about a case, in chat, on pages and over the API."""

from django.utils.translation import gettext as _

from agents.oversight.cases import owners
from agents.oversight.cases.models import Case
from agents.oversight.sensitive.models import GENERAL, Matter, Wording
from hrassist.accounts.models import Role, User


def nobody_left(reporter: User, *, is_confidential: bool) -> str:
    """Plain text that says why nobody can handle this person's case; empty when somebody can."""
    if owners.handlers_for(reporter, is_confidential=is_confidential).exists():
        return ""
    if not is_confidential:
        cause = _("There is nobody else with the HR role to handle this.")
    elif owners.holders(Role.CONFIDENTIAL_HR).exclude(pk=reporter.pk).exists():
        cause = _("You have left out everyone who handles confidential matters.")
    else:
        cause = _("Nobody has been appointed yet who can handle a confidential matter of yours.")
    return _unread(cause)


def _unread(cause: str) -> str:
    kept = _("What you send is kept, but nobody will read it until an administrator appoints someone.")
    return f"{cause} {kept} {elsewhere()}"


def warning(case: Case) -> str:
    if case.status == Case.Status.CLOSED or owners.handlers(case).exists():
        return ""
    named = _("Everyone who could handle this was left out or is mentioned in it, so it stays sealed.")
    return nobody_left(case.reporter, is_confidential=case.is_confidential) or _unread(named)


def elsewhere() -> str:
    """HR's own contacts, if it has set any."""
    wordings = Wording.objects.exclude(matter=Matter.SELF_HARM).order_by("language", "pk")
    if (chosen := min(wordings, key=lambda each: each.matter != GENERAL, default=None)) is None:
        return _("If it cannot wait, go to a senior person you trust.")
    first, second = chosen.contacts
    return _("If it cannot wait, contact %(first)s or %(second)s.") % {"first": first, "second": second}
