from django.contrib import admin
from django.db.models import QuerySet
from django.http import HttpRequest
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from hrassist.employees.models import Employee
from hrassist.schedule.calendars.models import Calendar
from hrassist.system.admin.base import HrAdmin, badge

STATES = {"fresh": (_("Up to date"), "good"), "stale": (_("Stale"), "warn"), "unknown": (_("Run out"), "bad")}


@admin.register(Calendar)
class CalendarAdmin(HrAdmin):
    heading = _("Calendars")
    introduction = _(
        "Whose busy times the assistant knows when it suggests a meeting. Titles and attendees are never stored."
    )
    empty_text = _("Nobody has added a calendar yet. Employees add theirs on their profile page.")

    list_display = ["employee", "state", "source", "read_at", "problem"]
    list_display_links = None
    search_fields = ["employee__name", "=employee__employee_id"]
    search_help_text = _("Name or employee id")
    ordering = ["read_at"]

    def get_queryset(self, request: HttpRequest) -> QuerySet[Calendar]:
        return Calendar.objects.exclude(employee__state=Employee.State.LEFT).select_related("employee")

    @admin.display(description=_("State"))
    def state(self, calendar: Calendar) -> str:
        return badge(*STATES[calendar.freshness(timezone.now())])

    @admin.display(description=_("Source"))
    def source(self, calendar: Calendar) -> str:
        return calendar.host or str(_("File"))
