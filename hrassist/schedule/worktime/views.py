"""The profile page: an employee's working time, and what the assistant remembers about them."""

from typing import Any

from django.contrib import messages
from django.contrib.auth.decorators import login_required
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.utils import timezone
from django.utils.translation import gettext as _
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_POST, require_safe

from hrassist.employees.models import Employee
from hrassist.schedule.worktime import preferences, weeks
from hrassist.schedule.worktime.schedules import schedules_for

HOLIDAYS_SHOWN = 5


@login_required
@never_cache
@require_safe
def profile(request: HttpRequest) -> HttpResponse:
    context: dict[str, Any] = {}
    if employee := getattr(request.user, "employee", None):
        schedule = schedules_for([employee])[employee.pk]
        today = timezone.localdate(timezone=schedule.zone)
        context = {
            "employee": employee,
            "schedule": schedule,
            "week": weeks.describe({weekday: weeks.Day(*hours) for weekday, hours in schedule.week.items()}),
            "holidays": [(day, name) for day, name in schedule.holidays.items() if day >= today][:HOLIDAYS_SHOWN],
            "preferences": employee.preferences.all(),
        }
    return render(request, "worktime/profile.html", context)


@login_required
@require_POST
def forget(request: HttpRequest) -> HttpResponse:
    employee = get_object_or_404(Employee, user=request.user)
    topic = request.POST.get("topic")
    chosen = [row.pk for row in employee.preferences.all() if topic in (row.topic, "everything")]
    if preferences.forget(employee, employee.preferences.filter(pk__in=chosen)):
        messages.success(request, _("The assistant has forgotten it."))
    return redirect("profile")
