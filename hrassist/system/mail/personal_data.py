from django.db.models import Q, QuerySet
from django.db.models.functions import Lower
from django.db.models.lookups import In
from django.utils.translation import gettext_lazy as _

from hrassist.access.privacy.register import Erasing, Holding, Reader, Rows, delete
from hrassist.employees.models import Employee
from hrassist.system.mail.models import Message


def _to(employees: QuerySet[Employee]) -> Q:
    return Q(In(Lower("recipient"), employees.exclude(email="").values(address=Lower("email")).query))


def _readable(rows: Rows, reader: Reader) -> Rows:
    return rows if reader.user is None and reader.with_confidential else rows.filter(is_confidential=False)


def _about(erasing: Erasing) -> Rows:
    """Emails about this employee, and calendar invitations that name them once their folded lines are joined."""
    invitations = Message.objects.exclude(calendar=b"").values_list("pk", "calendar").iterator()
    naming = [
        pk
        for pk, calendar in invitations
        if erasing.marks.are_in(bytes(calendar).replace(b"\r\n ", b"").decode(errors="replace"))
    ]
    return Message.objects.filter(Q(about__employee=erasing.employee) | Q(pk__in=naming))


HOLDINGS = [
    # Not the text, which can hold a one-time link or a colleague's leave.
    Holding(
        Message,
        _("Unsent emails"),
        _to,
        ["recipient", "status", "created_at"],
        readable=_readable,
        texts=["recipient", "subject", "body"],
        showing=_about,
        clean=delete,
    )
]
