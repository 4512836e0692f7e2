"""Keeping locations, their holidays and part-time patterns."""

from datetime import date

from django.core.exceptions import PermissionDenied
from django.db import transaction
from django.utils.translation import gettext as _

from hrassist.accounts.models import User
from hrassist.employees.models import Employee
from hrassist.errors import Refusal
from hrassist.schedule.worktime import guessing, public_holidays, weeks, zones
from hrassist.schedule.worktime.models import HolidayChange, Location, Pattern
from hrassist.system.audit import services as audit

MAX_HOLIDAY_CHANGES = 1000
MAX_HOLIDAY_NAME = 100
YEARS = range(2000, 2101)


@transaction.atomic
def find_locations() -> None:
    """Add a location for each one in the records, and guess afresh for those that HR has not checked."""
    guesses = guessing.for_records(Employee.objects.values_list("location", "time_zone").distinct())
    for location in Location.objects.all():
        fields = guesses.pop(location.key, {})
        if not location.is_checked and any(getattr(location, name) != value for name, value in fields.items()):
            Location.objects.filter(pk=location.pk, is_checked=False).update(**fields)
    Location.objects.bulk_create([Location(key=key, **new) for key, new in guesses.items()], ignore_conflicts=True)


@transaction.atomic
def set_up(
    location: Location,
    *,
    country: str,
    subdivision: str = "",
    is_national_only: bool = False,
    time_zone: str = "",
    week: weeks.Week | None = None,
    actor: User | None,
) -> None:
    """Store HR's settings for a location. Without a zone or a week, the country's are taken."""
    _require_hr(actor)
    if country and country not in public_holidays.countries():
        raise Refusal(_("No public holidays are known for that country."))
    if subdivision and subdivision not in public_holidays.subdivisions(country):
        raise Refusal(_("That region is not in the chosen country."))
    if (zone := zones.parse(time_zone or zones.only_zone(country))) is None:
        raise Refusal(_("Choose the location’s time zone."))
    if week is not None:
        weeks.check(week)
    old = _summary(location)
    location.country, location.subdivision, location.time_zone = country, subdivision, zone.key
    location.is_national_only = is_national_only and not subdivision
    location.days, location.is_checked = weeks.dump(week or weeks.usual(country)), True
    location.save()
    audit.record("worktime.location_set", actor=actor, subject=location, old=old, new=_summary(location))


@transaction.atomic
def set_holiday(location: Location, day: date, name: str, *, is_yearly: bool = False, actor: User | None) -> None:
    """Add a holiday or rename one. An empty name makes it a working day."""
    _require_hr(actor)
    name = " ".join(name.split())
    if day.year not in YEARS:
        raise Refusal(_("A holiday must fall between %(first)d and %(last)d.") % {"first": YEARS[0], "last": YEARS[-1]})
    if len(name) > MAX_HOLIDAY_NAME:
        raise Refusal(_("A holiday’s name can have at most %d characters.") % MAX_HOLIDAY_NAME)
    location = Location.objects.select_for_update().get(pk=location.pk)
    old = location.holidays().get(day, "")
    if not name and not old:
        raise Refusal(_("That day is not a holiday."))
    changes = location.holiday_changes
    if changes.exclude(day=day).count() >= MAX_HOLIDAY_CHANGES:
        raise Refusal(_("A location can have at most %d changes to its holidays.") % MAX_HOLIDAY_CHANGES)
    replaces = public_holidays.official(location.country, location.subdivision, day.year).get(day, "")
    if not is_yearly and (yearly := changes.filter(day=day, is_yearly=True).first()):
        _carry_on(location, yearly)
    changes.update_or_create(day=day, defaults={"name": name, "replaces": replaces, "is_yearly": is_yearly})
    if is_yearly:
        # Or a later change to the same holiday would overrule this one.
        same = {"replaces": replaces} if replaces else {"replaces": "", "day__month": day.month, "day__day": day.day}
        changes.filter(day__gt=day, **same).delete()
    event = "worktime.holiday_set" if name else "worktime.holiday_removed"
    audit.record(event, actor=actor, subject=location, day=day, name=name or old, old=old, every_year=is_yearly)


def _carry_on(location: Location, yearly: HolidayChange) -> None:
    """Keep a yearly change for later years, when its first year is about to be changed alone."""
    for year in range(yearly.day.year + 1, yearly.day.year + 5):
        listed = public_holidays.official(location.country, location.subdivision, year)
        for day in public_holidays.days_of(yearly.change, year, listed):
            kept = {"name": yearly.name, "replaces": yearly.replaces, "is_yearly": True}
            if location.holiday_changes.get_or_create(day=day, defaults=kept)[0].is_yearly:
                return


@transaction.atomic
def undo_holiday_change(change: HolidayChange, *, actor: User | None) -> None:
    _require_hr(actor)
    audit.record("worktime.holiday_change_undone", actor=actor, subject=change.location, day=change.day)
    change.delete()


@transaction.atomic
def set_pattern(employee: Employee, week: weeks.Week, *, actor: User | None) -> Pattern:
    _require_hr(actor)
    weeks.check(week)
    before = Pattern.objects.filter(employee=employee).first()
    pattern, _is_new = Pattern.objects.update_or_create(employee=employee, defaults={"days": weeks.dump(week)})
    old = weeks.describe(before.week) if before else ""
    audit.record("worktime.pattern_set", actor=actor, subject=employee, old=old, new=weeks.describe(week))
    return pattern


@transaction.atomic
def delete_pattern(pattern: Pattern, *, actor: User | None) -> None:
    _require_hr(actor)
    audit.record("worktime.pattern_deleted", actor=actor, subject=pattern.employee, old=weeks.describe(pattern.week))
    pattern.delete()


def _summary(location: Location) -> str:
    week = location.week
    hours = _("%s hours a week") % f"{round(sum(day.minutes for day in week.values()) / 60, 2):g}"
    return ", ".join(
        filter(None, (location.country, location.subdivision, location.time_zone, weeks.describe(week), hours))
    )


def _require_hr(actor: User | None) -> None:
    if actor is not None and not actor.is_hr:
        raise PermissionDenied
