from typing import Any

from django import template
from django.conf import settings
from django.utils import timezone

from hrassist.accounts.models import User
from hrassist.employees.models import Employee
from hrassist.schedule.calendars.models import Calendar
from hrassist.schedule.worktime.schedules import zone_of

register = template.Library()


@register.simple_tag
def own_calendar(user: User) -> dict[str, Any] | None:
    """What the profile page may show, which leaves out the link. None for an account without an employee."""
    if (employee := Employee.objects.filter(user=user).first()) is None:
        return None
    shown: dict[str, Any] = {"allowed_hosts": settings.CALENDAR_HOSTS}
    if calendar := Calendar.objects.filter(employee=employee).first():
        shown |= {name: getattr(calendar, name) for name in ("host", "read_at", "problem")}
        shown |= {"state": calendar.freshness(timezone.now()), "zone": zone_of(employee)}
    return shown
