from django.db.models import Q
from django.utils.translation import gettext_lazy as _

from hrassist.access.privacy.register import Holding, Lifetime
from hrassist.letters.models import Letter, Letterhead, Template

LETTERS = Holding(
    Letter,
    _("Letters"),
    "employee",
    ["kind", "particulars", "text", "status", "created_at", "issued_on", "decided_by__name", "comment"],
    texts=["particulars", "text", "comment"],
)
HOLDINGS = [
    LETTERS,
    Holding(Letterhead, _("Letterhead"), texts=["address", "signatory"], is_left_to_hr=True),
    Holding(Template, _("Letter templates"), texts=["title", "body"], is_left_to_hr=True),
]
LIFETIMES = [
    Lifetime(
        "letters",
        _("Letters"),
        _("From the request. A letter stays while it waits for HR. Once it is deleted, its code no longer works."),
        LETTERS,
        lambda cutoff: Q(created_at__lt=cutoff) & ~Q(status=Letter.Status.PENDING),
    )
]
