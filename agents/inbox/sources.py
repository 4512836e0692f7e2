"""What waits among leave requests, sent forms and cases."""

from collections.abc import Iterator

from django.db.models import Count, Q
from django.urls import reverse
from django.utils import timezone
from django.utils.translation import gettext as _

from agents.oversight.cases import confidential
from agents.oversight.cases.models import Case
from hrassist.employees.access import Viewer
from hrassist.schedule.leave.models import LeaveRequest
from hrassist.system.waiting import Waiting
from hrassist.text import numbers
from policies.service_links.models import Submission


def leave(viewer: Viewer) -> Iterator[Waiting]:
    for request in LeaveRequest.objects.waiting_for(viewer).select_related("employee"):
        url, since = reverse("leave-request", args=[request.pk]), timezone.localdate(request.asked_at)
        yield Waiting(_("Leave requests"), f"{request.employee.name}: {request}", url, since)


def forms(viewer: Viewer) -> Iterator[Waiting]:
    if not viewer.is_hr:
        return
    for sent in Submission.objects.filter(status=Submission.Status.OPEN).select_related("sender"):
        url, since = reverse("admin:errands_submission_change", args=[sent.pk]), timezone.localdate(sent.created_at)
        yield Waiting(_("Forms"), f"{sent.sender}: {sent.service_name}", url, since)


def cases(viewer: Viewer) -> Iterator[Waiting]:
    """Their own, and those without an owner that they may handle."""
    if not (viewer.is_reviewer or viewer.user.is_confidential_hr):
        return
    found = confidential.readable_cases(viewer.user).filter(Q(owner=viewer.user) | Q(owner=None))
    for case in found.filter(status=Case.Status.OPEN).annotate(closed_to=Count("kept_from")):
        title = _("Case %(case)s, due %(day)s") % {"case": case, "day": numbers.day(case.due_on)}
        url, since = reverse("admin:cases_case_change", args=[case.pk]), timezone.localdate(case.created_at)
        yield Waiting(_("Cases"), title, url, since, is_confidential=case.is_confidential or case.closed_to > 0)
