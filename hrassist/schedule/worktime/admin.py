from typing import Any

from django.contrib import admin, messages
from django.db.models import QuerySet
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from hrassist.errors import Refusal
from hrassist.schedule.worktime import public_holidays, services, weeks
from hrassist.schedule.worktime.forms import HolidayForm, LocationForm, PatternForm
from hrassist.schedule.worktime.models import Location, Pattern
from hrassist.system.admin.base import HrAdmin, View, actor, badge


@admin.register(Location)
class LocationAdmin(HrAdmin):
    heading = _("Locations")
    introduction = _("Each location’s time zone, working week and holidays. Meetings and leave are planned by them.")
    empty_text = _("The employee records name no location yet.")

    list_display = ["name", "state", "place", "zone", "working_week"]
    search_fields = ["name"]
    search_help_text = _("Name")
    ordering = ["is_checked", "key"]

    def routes(self) -> list[tuple[str, View, str]]:
        return [("<object_id>/holiday/", self.holiday, "holiday"), ("<object_id>/undo/", self.undo, "undo")]

    def stored_values(self, location: Location | None) -> Any:
        if location is None:
            return None
        return [super().stored_values(location), list(location.holiday_changes.order_by("pk").values())]

    @admin.display(description=_("Status"), ordering="is_checked")
    def state(self, location: Location) -> str:
        if location.lacks_region:
            return badge(_("Needs a region"), "warn")
        if location.is_checked:
            return badge(_("Checked"), "good")
        return badge(_("Guessed"), "warn") if location.country and location.time_zone else badge(_("Not set up"), "bad")

    @admin.display(description=_("Holidays of"), ordering="country")
    def place(self, location: Location) -> str:
        region = public_holidays.subdivisions(location.country).get(location.subdivision)
        return ", ".join(filter(None, (region, public_holidays.countries().get(location.country)))) or str(_("Not set"))

    @admin.display(description=_("Time zone"), ordering="time_zone")
    def zone(self, location: Location) -> str:
        return location.time_zone or str(_("Not set"))

    @admin.display(description=_("Working week"))
    def working_week(self, location: Location) -> str:
        return weeks.describe(location.week)

    def detail(self, request: HttpRequest, location: Location) -> HttpResponse:
        form = LocationForm(request.POST if request.method == "POST" else None, location)
        if form.is_valid():
            try:
                services.set_up(location, **form.chosen(), actor=actor(request))
            except Refusal as refusal:
                form.add_error(None, str(refusal))
            else:
                messages.success(request, _("“%s” was saved.") % location.name)
                return redirect(self.url("change", location.pk))
        years = {str(year): year for year in services.YEARS}
        year = years.get(request.GET.get("year", ""), timezone.localdate().year)
        context: dict[str, Any] = {"location": location, "form": form, "state": self.state(location), "year": year}
        return self.page(request, "location", location.name, holidays=location.holidays().year(year), **context)

    def holiday(self, request: HttpRequest, location: Location) -> HttpResponse:
        form = HolidayForm(request.POST if request.method == "POST" else None, initial=request.GET.dict())
        form.fields["day"].widget.attrs["readonly"] = "day" in request.GET
        if form.is_valid():
            day, name = form.cleaned_data["day"], "" if "remove" in request.POST else form.cleaned_data["name"]
            try:
                if not name and "remove" not in request.POST:
                    raise Refusal(_("Give the holiday a name."))
                is_yearly = form.cleaned_data["is_yearly"]
                services.set_holiday(location, day, name, is_yearly=is_yearly, actor=actor(request))
            except Refusal as refusal:
                form.add_error(None, str(refusal))
            else:
                messages.success(request, _("The holidays were changed."))
                return redirect(f"{self.url('change', location.pk)}?year={day.year}")
        title = _("A holiday in %s") % location.name
        return self.page(request, "location_holiday", title, location=location, form=form)

    def undo(self, request: HttpRequest, location: Location) -> HttpResponse:
        for change in location.holiday_changes.all():
            if str(change.pk) == request.POST.get("change"):
                services.undo_holiday_change(change, actor=actor(request))
                messages.success(request, _("The change was undone."))
        return redirect(self.url("change", location.pk))


@admin.register(Pattern)
class PatternAdmin(HrAdmin):
    heading = _("Part-time patterns")
    introduction = _("A person’s own week, in place of their location’s. Their location’s holidays still apply.")
    empty_text = _("Everyone works their location’s week.")
    list_button = (_("Add a pattern"), "new")

    list_display = ["employee", "working_week", "hours"]
    search_fields = ["employee__name", "=employee__employee_id"]
    search_help_text = _("Name or employee id")
    ordering = ["employee__name"]

    def get_queryset(self, request: HttpRequest) -> QuerySet[Pattern]:
        return Pattern.objects.select_related("employee")

    def routes(self) -> list[tuple[str, View, str]]:
        return [("add/", self.detail, "new")]

    @admin.display(description=_("Working week"))
    def working_week(self, pattern: Pattern) -> str:
        return weeks.describe(pattern.week)

    @admin.display(description=_("Paid hours a week"))
    def hours(self, pattern: Pattern) -> float:
        return round(sum(day.minutes for day in pattern.week.values()) / 60, 2)

    def detail(self, request: HttpRequest, pattern: Pattern | None = None) -> HttpResponse:
        if pattern and "delete" in request.POST:
            services.delete_pattern(pattern, actor=actor(request))
            messages.success(request, _("%s now works their location’s week.") % pattern.employee.name)
            return redirect(self.url("changelist"))
        data = request.POST if request.method == "POST" else None
        if pattern:
            form = PatternForm(data, pattern.week, employee_id=pattern.employee.employee_id)
            form.fields["employee_id"].disabled = True
        else:
            form = PatternForm(data, weeks.usual())
        if form.is_valid():
            try:
                if pattern is None and Pattern.objects.filter(employee=form.cleaned_data["employee_id"]).exists():
                    raise Refusal(_("This person has a pattern already. Open it from the list to change it."))
                saved = services.set_pattern(form.cleaned_data["employee_id"], form.week, actor=actor(request))
            except Refusal as refusal:
                form.add_error(None, str(refusal))
            else:
                messages.success(request, _("The pattern of %s was saved.") % saved.employee.name)
                return redirect(self.url("changelist"))
        return self.page(request, "pattern", str(pattern or _("Add a pattern")), form=form, pattern=pattern)
