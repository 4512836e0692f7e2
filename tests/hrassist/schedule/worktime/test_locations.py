from datetime import date, time
from importlib import import_module

import pytest
from django.apps import apps
from django.core.exceptions import PermissionDenied

from hrassist.errors import Refusal
from hrassist.intake.employees.services import import_employees
from hrassist.schedule.worktime import services, weeks
from hrassist.schedule.worktime.guessing import Place, guess
from hrassist.schedule.worktime.models import Location
from hrassist.system.audit.models import AuditEntry


@pytest.mark.parametrize(
    ("name", "zones", "expected"),
    [
        ("Berlin Office", [], Place("DE", "BE", "Europe/Berlin")),
        ("São Paulo", [""], Place("BR", "SP", "America/Sao_Paulo")),
        ("Remote - UK", [], Place("GB", "", "Europe/London")),
        ("Pune, India", [], Place("IN", "", "Asia/Kolkata")),
        ("Austin, TX", [], Place("US", "TX", "")),
        ("London, Ontario", [], Place()),
        ("Paris, TX", [], Place()),
        ("Georgia", [], Place()),
        ("Head office - HR", [], Place()),
        ("Nether Wold", ["nonsense"], Place()),
        ("Nether Wold", ["Europe/Oslo", ""], Place("NO", "", "Europe/Oslo")),
        ("Nether Wold", ["W. Europe Standard Time"], Place("", "", "Europe/Berlin")),
        ("Remote", ["Europe/Oslo", "Asia/Tokyo"], Place()),
        ("Dublin", ["US/Pacific"], Place("", "", "US/Pacific")),
    ],
)
def test_a_place_is_guessed_only_when_the_signs_agree(name, zones, expected):
    assert guess(name, zones) == expected


def test_imports_add_each_location_once_and_revise_only_guesses(db):
    import_employees(
        b"employee_id,name,location\n1,Ana,New  York\n2,Bo,new york\n3,Cy,Mill\n4,Di,", "a.csv", actor=None
    )
    assert list(Location.objects.values_list("name", "country")) == [("Mill", ""), ("New York", "US")]
    services.set_up(Location.objects.get(key="new york"), country="GB", actor=None)
    import_employees(b"employee_id,name,location,time_zone\n3,Cy,Mill,Europe/Oslo\n5,Ed,Tokyo,", "b.csv", actor=None)
    assert list(Location.objects.values_list("country", flat=True)) == ["NO", "GB", "JP"]


def test_upgrading_adds_the_locations_of_stored_records(cast):
    import_module("hrassist.schedule.worktime.migrations.0002_stored_locations").add_locations(apps, None)
    assert list(Location.objects.values_list("name", "is_checked")) == [("Leeds", False), ("York", False)]


def test_a_country_brings_its_zone_weekend_and_holidays(leeds):
    assert leeds.holidays()[date(2041, 4, 22)] == "Easter Monday"
    services.set_up(leeds, country="SA", actor=None)
    assert (leeds.time_zone, weeks.describe(leeds.week)) == ("Asia/Riyadh", "Sun–Thu 09:00–17:00")


@pytest.mark.parametrize(
    ("fields", "cause"),
    [
        ({"country": "US"}, "time zone"),
        ({"country": "ZZ"}, "that country"),
        ({"country": "DE", "subdivision": "ENG"}, "region"),
        ({"country": "DE", "week": {}}, "at least one"),
        ({"country": "DE", "week": {0: weeks.Day(time(22), time(6))}}, "Monday must end after"),
        ({"country": "DE", "week": {1: weeks.Day(time(9), time(10), 60)}}, "break on Tuesday"),
    ],
)
def test_an_impossible_setting_is_refused_and_changes_nothing(leeds, fields, cause):
    with pytest.raises(Refusal, match=cause):
        services.set_up(leeds, **fields, actor=None)
    assert Location.objects.get(pk=leeds.pk).country == "GB"


def test_holidays_can_be_added_renamed_and_removed_for_one_year_or_all(leeds):
    services.set_holiday(leeds, date(2030, 6, 12), "Founders' Day", is_yearly=True, actor=None)
    services.set_holiday(leeds, date(2030, 12, 25), "Yule", actor=None)
    services.set_holiday(leeds, date(2030, 4, 22), "", is_yearly=True, actor=None)
    holidays = leeds.holidays()
    assert [date(year, 6, 12) in holidays for year in (2029, 2030, 2035)] == [False, True, True]
    assert [holidays[date(year, 12, 25)] for year in (2030, 2031)] == ["Yule", "Christmas Day"]
    assert ["Easter Monday" in holidays.year(year).values() for year in (2029, 2030, 2031)] == [True, False, False]
    assert AuditEntry.objects.filter(event__startswith="worktime.holiday").count() == 3


def test_removing_one_year_of_a_yearly_holiday_keeps_the_rest(leeds):
    services.set_holiday(leeds, date(2030, 6, 12), "Founders' Day", is_yearly=True, actor=None)
    services.set_holiday(leeds, date(2030, 6, 12), "", actor=None)
    assert [date(year, 6, 12) in leeds.holidays() for year in (2030, 2031, 2032)] == [False, True, True]


def test_only_hr_changes_working_time(leeds, cast):
    with pytest.raises(PermissionDenied):
        services.set_holiday(leeds, date(2030, 6, 12), "Mine", actor=cast.manager.user)
    with pytest.raises(PermissionDenied):
        services.set_pattern(cast.employee, weeks.usual(), actor=cast.employee.user)
