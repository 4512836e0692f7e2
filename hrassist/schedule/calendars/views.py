"""What the calendar section of the profile page posts to. Each acts on the signed-in employee alone."""

from collections.abc import Callable
from functools import wraps
from typing import cast

from django.contrib import messages
from django.contrib.auth.decorators import login_required
from django.core.cache import cache
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect
from django.utils.translation import gettext as _
from django.views.decorators.debug import sensitive_post_parameters
from django.views.decorators.http import require_POST
from redis import RedisError

from hrassist.accounts.models import User
from hrassist.employees.models import Employee
from hrassist.errors import Refusal
from hrassist.schedule.calendars import reading, services

READS_PER_MINUTE = 6


def _change(view: Callable[[HttpRequest, Employee], str]) -> Callable[[HttpRequest], HttpResponse]:
    @login_required
    @require_POST
    @sensitive_post_parameters("link")
    @wraps(view)
    def changed(request: HttpRequest) -> HttpResponse:
        employee = get_object_or_404(Employee, user=request.user)
        try:
            messages.success(request, view(request, employee))
        except Refusal as refusal:
            messages.error(request, str(refusal))
        return redirect("profile")

    return changed


@_change
def link(request: HttpRequest, employee: Employee) -> str:
    _count_read(employee)
    services.subscribe(employee, request.POST.get("link", ""), actor=cast(User, request.user))
    return _("Your calendar is linked, and will be read again every hour.")


@_change
def upload(request: HttpRequest, employee: Employee) -> str:
    if (file := request.FILES.get("file")) is None:
        raise Refusal(_("Choose an .ics file first."))
    _count_read(employee)
    services.import_file(employee, file.read(reading.MAX_BYTES + 1), file.name or "", actor=cast(User, request.user))
    return _("Your busy times were imported.")


@_change
def remove(request: HttpRequest, employee: Employee) -> str:
    services.remove(employee, actor=cast(User, request.user))
    return _("Your calendar and its busy times were removed.")


def _count_read(employee: Employee) -> None:
    key = f"calendar-reads:{employee.pk}"
    try:
        cache.add(key, 0, timeout=60)
        reads = cache.incr(key)
    except ValueError:  # The minute ended between the two calls.
        return
    except RedisError:
        raise Refusal(_("Calendars cannot be read just now; try again in a minute.")) from None
    if reads > READS_PER_MINUTE:
        raise Refusal(_("You can try %d calendars a minute; wait a moment and try again.") % READS_PER_MINUTE)
