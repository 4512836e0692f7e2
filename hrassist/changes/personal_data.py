from django.db.models import Q
from django.utils.translation import gettext_lazy as _

from hrassist.access.privacy.register import Holding, Lifetime
from hrassist.changes.models import Change, Delivery, Detail

CHANGES = Holding(
    Change,
    _("Changes of details"),
    "employee",
    ["label", "value", "status", "created_at", "decided_at", "decided_by__name", "comment", "exported_at"],
    texts=["value", "comment"],
)
HOLDINGS = [
    Holding(Delivery, _("Events not yet sent to the HR system"), "employee", ["event", "data"], texts=["data"]),
    CHANGES,
]
IMPERSONAL = [Detail]
LIFETIMES = [
    Lifetime(
        "details",
        _("Changes of details"),
        _("From the day it was asked for. A change stays while it is undecided or unconfirmed."),
        CHANGES,
        lambda cutoff: Q(created_at__lt=cutoff) & ~Q(status__in=[Change.Status.WAITING, Change.Status.APPROVED]),
    )
]
