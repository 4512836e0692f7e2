from datetime import timedelta

import pytest
from django.core import serializers
from django.core.files.uploadedfile import SimpleUploadedFile
from django.core.management import call_command
from django.urls import reverse
from django.utils import timezone

from hrassist.employees.models import Employee
from hrassist.errors import Refusal
from hrassist.intake.demo import calendars as demo
from hrassist.schedule.calendars import busy, services, views
from hrassist.schedule.calendars.models import BusyTime, Calendar
from hrassist.system.audit.admin.sentences import sentence
from hrassist.system.audit.models import AuditContent, AuditEntry
from tests.hrassist.schedule.calendars.files import daily
from tests.processes import closed_port


def upload(client, data):
    return client.post(reverse("calendar-upload"), {"file": SimpleUploadedFile("work.ics", data)}, follow=True).text


def test_the_command_stores_times_and_nothing_about_them(cast, tmp_path, capsys, child_process, busy_hours):
    (tmp_path / "work.ics").write_bytes(daily(9, uid="clinic-visit"))
    call_command("import_calendar", "--for", "E2", str(tmp_path / "work.ics"))

    assert "Busy times of Tariq Whitlock" in capsys.readouterr().out
    assert (busy_hours(cast.employee), busy_hours(cast.manager)) == ({9}, set())
    rows = [row for model in (Calendar, BusyTime, AuditContent) for row in model.objects.all()]
    stored = serializers.serialize("json", rows)
    assert "Dentist" not in stored and "clinic" not in stored
    assert "imported the busy times of Tariq" in sentence(AuditEntry.objects.get(event="calendars.imported"))


def test_a_new_file_replaces_the_old_and_a_broken_one_changes_nothing(cast, busy_hours):
    for hour in (9, 11):
        services.import_file(cast.employee, daily(hour), "work.ics", actor=None)
    with pytest.raises(Refusal):
        services.import_file(cast.employee, daily(14)[:-30], "work.ics", actor=None)
    assert busy_hours(cast.employee) == {11}
    assert AuditEntry.objects.filter(event="calendars.imported").count() == 2


def test_our_own_invitation_can_be_ignored(cast, busy_hours):
    services.import_file(cast.employee, daily(9, uid="ours"), "work.ics", actor=None)
    assert busy_hours(cast.employee, ignoring_uid="ours") == set()
    assert busy_hours(cast.employee, ignoring_uid="another") == {9}


def test_a_calendar_is_stale_when_old_and_unknown_when_missing_or_past_its_horizon(cast, django_assert_num_queries):
    people = [cast.employee, cast.manager, cast.colleague]
    for person in people[:2]:
        services.import_file(person, daily(9), "work.ics", actor=None)
    Calendar.objects.filter(employee=cast.manager).update(read_at=timezone.now() - timedelta(days=8))
    with django_assert_num_queries(1):
        assert list(busy.freshness(people).values()) == ["fresh", "stale", "unknown"]
    assert set(busy.freshness(people, until=timezone.now() + timedelta(days=401)).values()) == {"unknown"}


def test_an_employee_uploads_and_removes_their_own_calendar(cast, client, busy_hours):
    services.import_file(cast.manager, daily(11), "work.ics", actor=None)
    client.force_login(cast.employee.user)
    assert "work.ics is not an iCalendar" in upload(client, b"Monday: dentist")
    assert "Imported from a file" in upload(client, daily(9))
    assert busy_hours(cast.employee) == {9}

    assert "You have not added a calendar" in client.post(reverse("calendar-remove"), follow=True).text
    assert (busy_hours(cast.employee), busy_hours(cast.manager)) == (set(), {11})
    assert AuditEntry.objects.get(event="calendars.removed").actor_id == cast.employee.user.pk


def test_uploads_are_limited_each_minute(cast, client, monkeypatch, busy_hours):
    monkeypatch.setattr(views, "READS_PER_MINUTE", 1)
    client.force_login(cast.employee.user)
    upload(client, daily(9))
    assert "wait a moment" in upload(client, daily(11))
    assert busy_hours(cast.employee) == {9}


def test_an_upload_while_redis_is_away_is_refused_in_words(cast, client, settings):
    client.force_login(cast.employee.user)
    with closed_port() as port:
        backend = "django.core.cache.backends.redis.RedisCache"
        settings.CACHES = {"default": {"BACKEND": backend, "LOCATION": f"redis://127.0.0.1:{port}"}}
        assert "try again in a minute" in upload(client, daily(9))


def test_only_hr_sees_the_list_of_calendars(cast, client):
    services.import_file(cast.employee, daily(9), "work.ics", actor=None)
    address = reverse("admin:calendars_calendar_changelist")
    client.force_login(cast.manager.user)
    assert client.get(address).status_code in (302, 403)
    client.force_login(cast.hr.user)
    page = client.get(address).text
    assert "Tariq Whitlock" in page and "Up to date" in page


def test_demo_calendars_are_busy_in_the_coming_days(db, busy_hours):
    person = Employee.objects.create(employee_id="L1014", name="Demo Person", time_zone="Asia/Dubai")
    demo.load(timezone.now())
    assert busy_hours(person) == {5, 7}
    assert busy.freshness([person]) == {person.pk: "fresh"}
