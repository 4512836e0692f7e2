from datetime import time

from babel import Locale
from django.db import models
from django.utils import timezone
from django.utils.dates import WEEKDAYS
from django.utils.translation import gettext_lazy as _

from hrassist.employees.models import Employee
from hrassist.schedule.worktime import public_holidays, weeks


def location_key(name: str) -> str:
    return " ".join(name.casefold().split())


class Location(models.Model):
    """A place named in the records. Until HR has checked it, whatever it holds is a guess that an import may revise."""

    # Folding can lengthen a name.
    key = models.CharField(max_length=600, unique=True)
    name = models.CharField(_("location"), max_length=200)
    country = models.CharField(_("country"), max_length=2, blank=True)
    subdivision = models.CharField(_("region"), max_length=64, blank=True)
    # HR has said that no region's holidays apply.
    is_national_only = models.BooleanField(default=False)
    time_zone = models.CharField(_("time zone"), max_length=64, blank=True)
    # As `weeks.dump` writes it. Empty for the country's usual week.
    days = models.JSONField(default=dict, blank=True)
    is_checked = models.BooleanField(_("checked by HR"), default=False)

    class Meta:
        verbose_name = _("location")
        ordering = ["key"]

    def __str__(self) -> str:
        return self.name

    @property
    def week(self) -> weeks.Week:
        return weeks.load(self.days) or weeks.usual(self.country)

    @property
    def lacks_region(self) -> bool:
        return not (self.subdivision or self.is_national_only) and public_holidays.vary_by_region(self.country)

    def holidays(self) -> public_holidays.Holidays:
        changes = (row.change for row in self.holiday_changes.all())
        return public_holidays.Holidays(self.country, self.subdivision, changes)


class HolidayChange(models.Model):
    """A holiday that HR added, renamed or removed. `public_holidays.Change` describes the fields."""

    location = models.ForeignKey(Location, models.CASCADE, related_name="holiday_changes")
    day = models.DateField(_("day"))
    name = models.CharField(_("name"), max_length=100, blank=True)
    replaces = models.TextField(blank=True)
    is_yearly = models.BooleanField(_("every year"), default=False)

    class Meta:
        ordering = ["day", "pk"]
        constraints = [models.UniqueConstraint(fields=["location", "day"], name="one_holiday_change_per_day")]

    def __str__(self) -> str:
        return self.name or self.replaces

    @property
    def change(self) -> public_holidays.Change:
        return public_holidays.Change(self.day, self.name, self.replaces, self.is_yearly)


class Pattern(models.Model):
    """One person's own week, in place of their location's."""

    employee = models.OneToOneField(Employee, models.CASCADE, related_name="pattern", verbose_name=_("employee"))
    days = models.JSONField()

    class Meta:
        verbose_name = _("part-time pattern")

    def __str__(self) -> str:
        return str(self.employee)

    @property
    def week(self) -> weeks.Week:
        return weeks.load(self.days)


class Preference(models.Model):
    """Something that an employee asked the assistant to remember."""

    class Kind(models.TextChoices):
        LANGUAGE = "language", _("Language")
        ZONE = "zone", _("Time zone")
        HOURS = "hours", _("Working hours")
        HABIT = "habit", _("Meeting habit")

    employee = models.ForeignKey(Employee, models.CASCADE, related_name="preferences")
    kind = models.CharField(max_length=8, choices=Kind)
    # A newer preference replaces the one with the same topic.
    topic = models.CharField(max_length=32)
    # A language's code or a zone's name.
    value = models.CharField(max_length=64, blank=True)
    # Null for every day.
    weekday = models.PositiveSmallIntegerField(null=True, blank=True)
    # The hours worked or, for a habit, those kept free; null is the edge of the day.
    starts = models.TimeField(null=True, blank=True)
    ends = models.TimeField(null=True, blank=True)
    stated_at = models.DateTimeField(default=timezone.now)

    class Meta:
        ordering = ["-kind", "topic"]
        constraints = [models.UniqueConstraint(fields=["employee", "topic"], name="one_preference_per_topic")]

    def __str__(self) -> str:
        if self.kind == self.Kind.LANGUAGE:
            return str(Locale("en").languages.get(self.value, self.value))
        if self.kind == self.Kind.ZONE:
            return self.value
        text = self._span()
        if self.weekday is None:
            return text
        return _("%(hours)s on %(day)ss") % {"hours": text, "day": WEEKDAYS[self.weekday]}

    def _span(self) -> str:
        times = {"starts": f"{self.starts or time.min:%H:%M}", "ends": f"{self.ends or time.min:%H:%M}"}
        if self.kind == self.Kind.HOURS:
            return _("%(starts)s to %(ends)s") % times
        if self.starts and self.ends:
            return _("No meetings from %(starts)s to %(ends)s") % times
        if self.starts:
            return _("No meetings after %(starts)s") % times
        return _("No meetings before %(ends)s") % times if self.ends else str(_("No meetings"))
