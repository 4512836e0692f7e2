from datetime import timedelta

import pytest
from django.core.cache import cache
from django.utils import timezone

from hrassist.schedule.calendars import busy, expansion, reading


@pytest.fixture(autouse=True)
def in_process(request, monkeypatch):
    """Spares each test the start of a process, unless it asks for `child_process`."""
    cache.clear()
    if "child_process" not in request.fixturenames:
        monkeypatch.setattr(reading, "_ask", lambda question: expansion.answer(**question))


@pytest.fixture
def child_process():
    pass


@pytest.fixture
def busy_hours():
    def hours(employee, **options):
        now = timezone.now()
        return {start.hour for start, _ in busy.busy_times([employee], now, now + timedelta(9), **options)[employee.pk]}

    return hours
