from datetime import UTC, datetime, timedelta

import pytest
from django.utils import timezone

from agents import services as chat
from hrassist.employees.models import Employee
from hrassist.schedule.meetings import services

# A Monday, before New York's clocks go forward on the 14th.
NOW = datetime(2027, 3, 1, 12, tzinfo=UTC)


class Clock(type):
    def __instancecheck__(cls, value):
        return isinstance(value, datetime)


@pytest.fixture
def office(cast, monkeypatch):
    """The cast, all in New York, at 07:00 there on the day above."""
    shift = NOW - timezone.now()
    # Field defaults hold `timezone.now` itself, so the clock is moved underneath it.
    monkeypatch.setattr(timezone, "datetime", Clock("Moved", (), {"now": lambda tz: datetime.now(tz) + shift}))
    Employee.objects.update(time_zone="America/New_York")
    for person in vars(cast).values():
        person.refresh_from_db()
    return cast


@pytest.fixture
def book(office):
    """`book(organiser, other, day=2, hour=15)`: half an hour in March, the hour in UTC."""

    def book(organiser, *others, day=2, hour=15, **more):
        start = datetime(2027, 3, day, hour, tzinfo=UTC)
        more = {"actor": organiser.user, "key": f"{organiser.pk}-{start}", **more}
        return services.book(organiser, others, start, start + timedelta(minutes=30), **more)

    return book


@pytest.fixture
def talk(office):
    """`talk(*messages)` gives the last run. Calls go on in the employee's one conversation."""
    conversation = chat.start_conversation(office.employee.user)
    return lambda *messages: [chat.ask(office.employee.user, text, conversation) for text in messages][-1]
