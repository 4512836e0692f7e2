from datetime import UTC, date, datetime

from django.urls import reverse
from django.utils import timezone

from agents.reasoners.builtin.prefill import statements
from hrassist.schedule.worktime import preferences, weeks
from hrassist.schedule.worktime.models import Location, Pattern
from hrassist.system.audit.admin.sentences import EVENTS, sentence
from hrassist.system.audit.models import AuditEntry
from policies.service_links.models import Submission


def week(*weekdays, ends="17:00"):
    return {
        f"{part}_{n}": value for n in weekdays for part, value in (("works", "on"), ("starts", "09:00"), ("ends", ends))
    }


def admin(name, *args):
    return reverse(f"admin:worktime_{name}", args=args)


def test_the_profile_shows_and_deletes_only_ones_own_preferences(client, leeds, cast):
    for person in (cast.employee, cast.colleague):
        preferences.remember(person, [*statements.read("habit", "before 11"), *statements.read("language", "Polish")])
    client.force_login(cast.employee.user)
    page = client.get("/profile/").text
    assert all(text in page for text in ("No meetings before 11:00", "Europe/London", "Good Friday"))
    topic = cast.employee.preferences.get(kind="language").topic
    assert "Polish" not in client.post("/profile/forget/", {"topic": topic}, follow=True).text
    assert cast.employee.preferences.count() == 1
    client.post("/profile/forget/", {"topic": "everything"})
    assert (cast.employee.preferences.count(), cast.colleague.preferences.count()) == (0, 2)


def test_pages_show_times_in_the_readers_zone(client, cast):
    late = datetime(2030, 1, 7, 22, tzinfo=UTC)
    sent = Submission.objects.create(service_name="Letter", sender=cast.employee.user, created_at=late)
    client.force_login(cast.employee.user)
    url = reverse("service-submission", args=[sent.pk])
    assert "Jan. 7, 2030" in client.get(url).text
    preferences.remember(cast.employee, statements.read("zone", "Tokyo"))
    assert "Jan. 8, 2030" in client.get(url).text
    assert timezone.get_current_timezone_name() == "UTC"


def test_hr_sees_what_is_unset_and_a_new_country_brings_its_weekend(client, leeds, cast):
    client.force_login(cast.hr.user)
    assert "Not set up" in client.get(admin("location_changelist")).text
    york = Location.objects.get(key="york")
    client.post(admin("location_change", york.pk), {"country": "SA", **week(0, 1, 2, 3, 4)})
    page = client.get(admin("location_changelist")).text
    assert "Not set up" not in page
    assert all(text in page for text in ("Saudi Arabia", "Asia/Riyadh", "Sun–Thu"))


def test_hr_edits_holidays_and_patterns_and_each_change_reads_in_the_audit_trail(client, leeds, cast):
    client.force_login(cast.hr.user)
    url = admin("location_holiday", leeds.pk)
    assert "Picnic" in client.post(url, {"day": "2030-06-12", "name": "Picnic"}, follow=True).text
    assert "valid date" in client.post(url, {"day": "2030-02-30", "name": "Picnic"}).text
    client.post(url, {"day": "2030-12-25", "name": "Christmas Day", "remove": ""})
    assert date(2030, 12, 25) not in leeds.holidays()
    client.post(admin("location_undo", leeds.pk), {"change": leeds.holiday_changes.last().pk})
    assert date(2030, 12, 25) in leeds.holidays()

    assert "Nobody has" in client.post(admin("pattern_new"), {"employee_id": "E9", **week(0)}).text
    assert "must end after" in client.post(admin("pattern_new"), {"employee_id": "E2", **week(0, ends="08:00")}).text
    client.post(admin("pattern_new"), {"employee_id": "E2", **week(0, 1, 3)})
    assert "has a pattern already" in client.post(admin("pattern_new"), {"employee_id": "E2", **week(4)}).text
    assert weeks.describe(Pattern.objects.get().week) == "Mon–Tue 09:00–17:00, Thu 09:00–17:00"
    client.post(admin("pattern_change", Pattern.objects.get().pk), {"delete": ""})
    assert not Pattern.objects.exists()

    entries = AuditEntry.objects.filter(event__startswith="worktime")
    assert len({entry.event for entry in entries}) == 6
    assert all(sentence(entry) == EVENTS[entry.event][1] % entry.content.details for entry in entries)


def test_the_admin_pages_are_for_hr_alone(client, leeds, cast):
    client.force_login(cast.manager.user)
    assert client.post(admin("location_change", leeds.pk), {"country": "SA", **week(0)}).status_code == 403
    assert client.get(admin("pattern_changelist")).status_code == 403
