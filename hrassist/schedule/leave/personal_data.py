from django.db.models import Q
from django.utils.translation import gettext_lazy as _

from hrassist.access.privacy.register import Holding, Lifetime
from hrassist.schedule.leave.models import UNSETTLED, LeaveDay, LeaveKind, LeaveRequest

REQUESTS = Holding(
    LeaveRequest,
    _("Leave requests"),
    "employee",
    [
        *("id", "kind__label", "status", "first_day", "last_day", "amount", "unit"),
        *("created_at", "decided_at", "decided_by__name", "comment", "cancelled_at", "cancelled_by__name"),
    ],
    texts=["comment"],
)
HOLDINGS = [REQUESTS, Holding(LeaveDay, _("Days of leave"), "request__employee", ["request", "date", "part", "amount"])]
IMPERSONAL = [LeaveKind]
LIFETIMES = [
    Lifetime(
        "leave",
        _("Past leave"),
        _("From the last day. A request stays while it is undecided or the imported balance does not yet include it."),
        REQUESTS,
        lambda cutoff: Q(last_day__lt=cutoff.date()) & ~Q(status=LeaveRequest.Status.PENDING) & ~UNSETTLED,
    )
]
