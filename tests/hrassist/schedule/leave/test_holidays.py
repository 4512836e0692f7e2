"""Today is Wednesday 3 March 2027."""

import pytest

from agents import services
from hrassist.schedule.worktime.models import Location
from tests.hrassist.schedule.leave.booking import clock_fixture  # noqa: F401
from tests.hrassist.schedule.saying import say


@pytest.fixture(autouse=True)
def locations(cast, clock):
    Location.objects.create(key="leeds", name="Leeds", country="GB", subdivision="ENG", is_checked=True)
    Location.objects.create(key="lyon", name="Lyon", country="FR")


@pytest.mark.parametrize(
    ("question", "answer"),
    [
        ("is [26 March](when) a holiday", "**Friday 26 March 2027** is a public holiday in Leeds: Good Friday"),
        ("is [Friday](when) a holiday", "**no public holiday** on Friday 5 March 2027. The next is Good Friday"),
        ("holidays in [May](when)", "Monday 31 May 2027"),
        ("when is the spring bank holiday", "**Monday 31 May 2027**"),
        ("next bank holiday?", "in Leeds:\n\n- Friday 26 March 2027"),
        ('is [14 July](when) a holiday in [Lyon](is "location=Lyon")', "HR has not confirmed"),
    ],
)
def test_holidays_come_from_the_location(cast, question, answer):
    assert answer in say(cast.employee, f"holidays | {question}").reply


def test_the_handbook_has_the_turn_without_a_calendar_or_a_readable_day(cast):
    assert say(cast.colleague, "holidays | is [Friday](when) a holiday") is None
    assert say(cast.employee, "holidays | are we shut for [Diwali](when)") is None


def test_a_plain_question_reaches_the_calendar(cast):
    assert "Easter Monday" in services.ask(cast.employee.user, "is the 29th a bank holiday here?").answer
