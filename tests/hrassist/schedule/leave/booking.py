"""Requests on a fixed calendar: `today` is Wednesday 3 March 2027."""

from datetime import UTC, date, datetime, timedelta
from types import SimpleNamespace
from uuid import uuid4

import pytest
from django.utils import timezone

from hrassist.employees.models import Employee
from hrassist.schedule.leave import balances, services
from hrassist.schedule.leave.models import LeaveKind


@pytest.fixture(name="clock")
def clock_fixture(monkeypatch):
    clock = SimpleNamespace(now=datetime(2027, 3, 3, 10, tzinfo=UTC))
    monkeypatch.setattr(timezone, "now", lambda: clock.now)
    return clock


def march(first, last=None):
    return [date(2027, 3, first) + timedelta(days=n) for n in range((last or first) - first + 1)]


def between(first, last):
    return [first + timedelta(days=n) for n in range((last - first).days + 1)]


def set_terms(**terms):
    """For annual leave, whose year is the calendar year and whose balances were imported today."""
    LeaveKind.objects.filter(key="annual_leave").update(year_start_month=1, **terms)
    Employee.objects.update(imported_at=timezone.now())


def kind(key="annual_leave"):
    return LeaveKind.objects.get(key=key)


def request(person, days, halves=None, hours=None, leave="annual_leave", **options):
    options = {"actor": person.user, "key": uuid4().hex, **options}
    return services.submit(person, kind(leave), days, halves or {}, hours, **options)


def approved(person, days, halves=None, **options):
    leave = request(person, days, halves, **options)
    services.decide(leave, actor=person.manager.user, approve=True)
    return leave


def balance(person):
    return balances.of(person, kind().balance)


def now_is(*requests):
    for leave in requests:
        leave.refresh_from_db()
    return [leave.status for leave in requests]
