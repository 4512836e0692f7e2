"""An employee's own meetings."""

from datetime import date, timedelta
from typing import cast
from uuid import UUID

from django.contrib.auth.decorators import login_required
from django.core.paginator import Paginator
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, render
from django.utils import timezone
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_safe

from hrassist.accounts.models import User
from hrassist.employees.access import Viewer
from hrassist.schedule.meetings import availability, invitations, services, times
from hrassist.schedule.meetings.models import Meeting

MEETINGS_PER_PAGE = 25


@login_required
@never_cache
@require_safe
def meeting_list(request: HttpRequest) -> HttpResponse:
    viewer = Viewer.of(cast(User, request.user))
    if viewer.employee is None:
        return render(request, "meetings/list.html")
    zone = availability.zone_of(viewer.employee)
    today = timezone.localdate(timezone=zone)
    # Cancelled ones stay until their time has gone: without mail, this is where an attendee finds out.
    meetings = Meeting.objects.visible_to(viewer).filter(end__gt=timezone.now()).order_by("start", "pk")
    meetings = meetings.select_related("organiser").prefetch_related("attendees")
    page = Paginator(meetings, MEETINGS_PER_PAGE).get_page(request.GET.get("page"))
    rows = [
        {
            "meeting": meeting,
            "when": times.span(meeting.start, meeting.end, zone),
            "may_change": meeting.organiser == viewer.employee and meeting.status == Meeting.Status.BOOKED,
            "period": _week_from(max(today, meeting.start.astimezone(zone).date())),
            "others": sorted(person.name for person in meeting.attendees.all() if person != viewer.employee),
        }
        for meeting in page
    ]
    context = {"rows": rows, "page": page, "zone": times.zone_name(zone), "period": _week_from(today)}
    return render(request, "meetings/list.html", context)


def _week_from(first: date) -> dict[str, date]:
    return {"start": first, "end": first + timedelta(days=services.USUAL_DAYS - 1)}


@login_required
@never_cache
@require_safe
def download(request: HttpRequest, uid: UUID) -> HttpResponse:
    meeting = get_object_or_404(Meeting.objects.visible_to(Viewer.of(cast(User, request.user))), uid=uid)
    return HttpResponse(
        invitations.ics(meeting),
        content_type=f"text/calendar; charset=utf-8; method={invitations.method(meeting)}",
        headers={"Content-Disposition": 'attachment; filename="meeting.ics"'},
    )
