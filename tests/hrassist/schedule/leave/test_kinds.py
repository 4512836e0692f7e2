"""Today is Wednesday 3 March 2027."""

from datetime import UTC, date, datetime, time

import pytest

from hrassist.employees.models import Employee
from hrassist.errors import Refusal
from hrassist.schedule.leave import kinds, services
from hrassist.schedule.leave.models import LeaveKind, LeaveRequest
from hrassist.schedule.worktime import services as worktime
from hrassist.schedule.worktime import weeks
from hrassist.schedule.worktime.models import Location
from hrassist.system.audit.models import AuditEntry
from tests.hrassist.schedule.leave.booking import (  # noqa: F401
    approved,
    balance,
    between,
    clock_fixture,
    kind,
    march,
    request,
    set_terms,
)
from tests.policies.library import library_fixture  # noqa: F401

pytestmark = pytest.mark.usefixtures("clock")

ADMIN = "/admin/leave/leavekind/"
HANDBOOK = """# Time away

## Holiday

The holiday year runs from 1 April to 31 March. Full-time staff are entitled to 28 days a year, which accrue monthly.
You may carry four days into the next year.
Days that are carried over expire on 30 June, unless illness kept you from taking them.

| Length | Notice |
| --- | --- |
| Up to three days | 5 working days |
| More than three days | 3 weeks |

## Sickness

You get 8 days of paid sick leave each calendar year.

## Compassionate leave

Tell your manager as soon as you can.
"""


def test_hr_confirms_the_terms_that_the_handbook_suggests(cast, client, library):
    library.publish(HANDBOOK)
    client.force_login(cast.hr.user)
    page = client.get(url := f"{ADMIN}{kind().pk}/")
    assert "carry four days" in page.text and "sick leave each" not in page.text and kind().terms is None

    shown = {field.name: field.value() for field in page.context["form"]}
    assert (
        client.post(
            url,
            {
                name: value
                for name, value in shown.items()
                if value not in (None, False) or (value == 0 and "over" in name)
            },
        ).status_code
        == 302
    )

    assert kind().described() == [
        "from 1 April",
        "28 days a year, added monthly",
        "up to 4 days carried over",
        "to use within 3 months",
    ]
    assert list(map(str, kind().notice_rules)) == ["5 working days", "3 weeks for more than 3 days"]
    assert AuditEntry.objects.filter(event="leave.kind_saved").count() == 1
    assert "Add compassionate leave" in client.get(ADMIN).text


def test_a_figure_on_which_the_clauses_disagree_is_left_to_hr(cast, client, library):
    library.publish("# Annual leave\n\nJuniors get 20 days a year. Seniors get 26 days a year.")
    client.force_login(cast.hr.user)
    page = client.get(f"{ADMIN}{kind().pk}/")
    assert page.context["form"]["entitlement"].value() is None and "Seniors get 26" in page.text


@pytest.mark.parametrize(
    ("values", "cause"),
    [
        ({"label": "Sick Leave"}, "with this name already"),
        ({"entitlement": "3"}, "needs the month"),
        ({"year_start_month": "2", "year_start_day": "30"}, "less than or equal to 28"),
        ({"length_0": "1", "length_1": "2"}, "same length of leave"),
    ],
)
def test_a_kind_that_cannot_stand_is_not_saved(cast, client, values, cause):
    client.force_login(cast.hr.user)
    page = client.post(f"{ADMIN}add/", {"label": "Study", "year_start_day": "1", "accrual": "yearly"} | values)
    assert cause in page.text and LeaveKind.objects.count() == 2


def test_leave_without_a_balance_charges_none_and_may_have_a_yearly_limit(cast):
    kinds.save(kinds.named("Bereavement leave"), actor=cast.hr.user)
    kinds.save(LeaveKind(label="Volunteering", year_start_month=1, entitlement=2), actor=cast.hr.user)

    leave = approved(cast.employee, march(1, 19), leave="bereavement_leave")
    assert (leave.amount, leave.outstanding, balance(cast.employee).available) == (15, 0, 12)
    approved(cast.employee, march(22, 23), leave="volunteering")
    with pytest.raises(Refusal, match="you have 0 days"):
        request(cast.employee, march(24), leave="volunteering")
    assert request(cast.employee, between(date(2028, 1, 10), date(2028, 1, 11)), leave="volunteering").amount == 2

    LeaveKind.objects.filter(key="volunteering").update(is_offered=False)
    with pytest.raises(Refusal, match="no longer offers"):
        request(cast.employee, march(25), leave="volunteering")


def test_sickness_is_reported_whatever_the_balance_and_still_charges_it(cast, smtp):
    approved(cast.employee, march(4, 5))
    sick = request(cast.employee, between(date(2027, 2, 15), date(2027, 3, 4)), leave="sick_leave")

    assert (sick.status_label, sick.outstanding) == ("Reported", 14)
    assert not LeaveRequest.objects.unanswered().exists()
    with pytest.raises(Refusal, match="already been reported"):
        services.decide(sick, actor=cast.manager.user, approve=False)
    with pytest.raises(Refusal, match="overlaps your reported leave"):
        request(cast.employee, march(3), leave="sick_leave")
    longer = request(cast.employee, between(date(2027, 2, 15), date(2027, 3, 5)), leave="sick_leave", replacing=sick)
    assert list(LeaveRequest.objects.live().filter(kind__is_sickness=True)) == [longer]


def test_next_years_leave_counts_against_next_year(cast):
    set_terms(entitlement=20, carry_over_cap=4)
    approved(cast.employee, between(date(2028, 7, 3), date(2028, 7, 28)))

    assert (
        balance(cast.employee).available == 12 and "later leave year: 20 days" in balance(cast.employee).explained()[0]
    )
    with pytest.raises(
        Refusal, match="takes 5 days, and you have 4 days of annual leave for the year to 31 December 2028"
    ):
        request(cast.employee, between(date(2028, 8, 7), date(2028, 8, 11)))
    approved(cast.employee, between(date(2028, 8, 7), date(2028, 8, 10)))
    with pytest.raises(Refusal, match="for the year to 31 December 2028"):
        request(cast.employee, march(8, 19))  # It would use up what the summer of 2028 relies on.


def test_a_balance_from_last_year_refuses_nothing(cast):
    set_terms(entitlement=20)
    Employee.objects.update(imported_at=datetime(2026, 12, 1, tzinfo=UTC))
    assert request(cast.employee, march(8, 31)).amount == 18


def test_leave_before_the_hire_date_is_refused(cast):
    Employee.objects.update(hire_date=date(2027, 3, 10))
    with pytest.raises(Refusal, match="before your first day, 10 March 2027"):
        request(cast.employee, march(9, 11))


def test_the_half_day_that_a_part_timer_does_not_work_is_free(cast):
    week = {0: weeks.Day(time(8), time(12)), 1: weeks.Day(time(9), time(17))}
    worktime.set_pattern(cast.employee, week, actor=None)
    [monday] = march(8)

    with pytest.raises(Refusal, match="you do not work that afternoon"):
        request(cast.employee, [monday], {monday: "pm"})
    assert request(cast.employee, march(8, 9), {monday: "pm"}).amount == 1


def test_london_has_the_english_bank_holidays_and_other_places_ask_for_their_region(cast, client):
    Employee.objects.filter(pk=cast.employee.pk).update(location="London")
    Employee.objects.filter(pk=cast.colleague.pk).update(location="Munich, Germany")
    worktime.find_locations()
    assert request(cast.employee, between(date(2027, 8, 27), date(2027, 9, 1))).amount == 3

    client.force_login(cast.hr.user)
    assert "1 location needs its region" in client.get("/admin/").text
    munich = Location.objects.get(country="DE")
    worktime.set_up(munich, country="DE", time_zone="Europe/Berlin", is_national_only=True, actor=None)
    assert "needs its region" not in client.get("/admin/").text
