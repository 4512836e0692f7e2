from django.db.models import Exists, OuterRef, Q, QuerySet
from django.utils.translation import gettext_lazy as _

from agents.channels.messaging.models import Job, Link, Options
from hrassist.access.privacy.register import Holding, delete
from hrassist.employees.models import Employee


def _to_or_from(employees: QuerySet[Employee]) -> Q:
    links = Link.objects.filter(platform=OuterRef("platform"), person_id=OuterRef("person_id"))
    return Q(employee__in=employees) | Q(Exists(links.filter(user__employee__in=employees)))


HOLDINGS = [
    # Not the content: a message is exported with its conversation, and a notice can be of a colleague's leave.
    Holding(
        Job,
        _("Unsent messages in Slack and Teams"),
        _to_or_from,
        ["platform", "created_at"],
        showing=lambda erasing: Job.objects.filter(about=erasing.employee),
        clean=delete,
    ),
    Holding(Link, _("Links to Slack and Teams"), "user__employee", ["platform", "person_id", "email", "created_at"]),
]
IMPERSONAL = [Options]
