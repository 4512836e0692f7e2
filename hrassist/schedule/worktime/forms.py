from typing import Any

from django import forms
from django.utils.dates import WEEKDAYS
from django.utils.translation import gettext_lazy as _

from hrassist.employees.models import Employee
from hrassist.schedule.worktime import public_holidays, services, weeks, zones
from hrassist.schedule.worktime.models import Location

NATIONAL = "national"
PARTS = {"starts": _("Starts"), "ends": _("Ends"), "break_minutes": _("Unpaid break in minutes")}


class WeekForm(forms.Form):
    """A row for each weekday, after the fields that a subclass declares."""

    def __init__(self, data: Any, week: weeks.Week, **initial: str) -> None:
        super().__init__(data, initial=initial)
        self._declared = list(self.fields)
        for weekday, name in WEEKDAYS.items():
            day = week.get(weekday) or next(iter(week.values()))
            self.fields[f"works_{weekday}"] = forms.BooleanField(label=name, required=False, initial=weekday in week)
            for part, label in PARTS.items():
                field: forms.Field
                if part == "break_minutes":
                    field = forms.IntegerField(min_value=0, max_value=24 * 60, required=False)
                else:
                    field = forms.TimeField(widget=forms.TimeInput({"type": "time"}, "%H:%M"), required=False)
                field.initial = getattr(day, part)
                field.widget.attrs["aria-label"] = f"{name}: {label}"
                self.fields[f"{part}_{weekday}"] = field

    def declared(self) -> list[forms.BoundField]:
        return [self[name] for name in self._declared]

    def rows(self) -> list[list[forms.BoundField]]:
        return [[self[f"{part}_{weekday}"] for part in ("works", *PARTS)] for weekday in WEEKDAYS]

    def clean(self) -> None:
        self.week = {}
        for weekday, name in WEEKDAYS.items():
            works, starts, ends, pause = (self.cleaned_data.get(f"{part}_{weekday}") for part in ("works", *PARTS))
            if works and starts and ends:
                self.week[weekday] = weeks.Day(starts.replace(second=0), ends.replace(second=0), pause or 0)
            elif works:
                self.add_error(None, _("%s needs a start and an end.") % name)


class LocationForm(WeekForm):
    country = forms.ChoiceField(
        label=_("Country"), required=False, help_text=_("It gives the public holidays and the usual weekend.")
    )
    subdivision = forms.CharField(
        label=_("Region"),
        required=False,
        widget=forms.Select(),
        help_text=_("Some holidays are regional. After changing the country, save to see its regions."),
    )
    time_zone = forms.ChoiceField(
        label=_("Time zone"), required=False, help_text=_("A time zone in someone’s own record wins over this one.")
    )

    def __init__(self, data: Any, location: Location) -> None:
        initial = {name: getattr(location, name) for name in ("country", "subdivision", "time_zone")}
        if location.is_national_only:
            initial["subdivision"] = NATIONAL
        super().__init__(data, location.week, **initial)
        self.location = location
        countries = sorted(public_holidays.countries().items(), key=lambda pair: pair[1])
        regions = sorted(public_holidays.subdivisions(location.country).items(), key=lambda pair: pair[1])
        names = {"UTC", location.time_zone, *zones.cities().values()} - {""}
        fields: dict[str, Any] = self.fields
        fields["country"].choices = [("", _("None")), *countries]
        fields["subdivision"].widget.choices = [
            ("", _("Not chosen")),
            *regions,
            (NATIONAL, _("National holidays only")),
        ]
        fields["time_zone"].choices = [("", _("The country’s own")), *((name, name) for name in sorted(names))]

    def chosen(self) -> dict[str, Any]:
        """The values to save. When the country changes, defaults that HR left alone give way to the new country's."""
        chosen = {name: self.cleaned_data[name] for name in self._declared} | {"week": self.week}
        if chosen["country"] != self.location.country:
            chosen["subdivision"] = ""
            if self.week == weeks.usual(self.location.country):
                chosen["week"] = None
            if "time_zone" not in self.changed_data and chosen["time_zone"] in zones.of_country(self.location.country):
                chosen["time_zone"] = ""
        if chosen["subdivision"] == NATIONAL:
            chosen |= {"subdivision": "", "is_national_only": True}
        return chosen


class PatternForm(WeekForm):
    employee_id = forms.CharField(label=_("Employee id"), max_length=64)

    def clean_employee_id(self) -> Employee:
        found = Employee.objects.filter(employee_id=self.cleaned_data["employee_id"]).first()
        if found is None:
            raise forms.ValidationError(_("Nobody has this employee id."))
        return found


class HolidayForm(forms.Form):
    day = forms.DateField(label=_("Day"), widget=forms.DateInput({"type": "date"}, "%Y-%m-%d"))
    name = forms.CharField(label=_("Name"), max_length=services.MAX_HOLIDAY_NAME, required=False)
    is_yearly = forms.BooleanField(label=_("In later years too"), required=False)
