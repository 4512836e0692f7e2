"""Options for ten people with a year of recurring events each: python -m tests.benchmarks.meeting_options

The baseline expands the same files with the library when the question is asked, and must find the same options.
"""

import argparse
import random
import statistics
import sys
import time
from datetime import UTC, datetime, timedelta
from zoneinfo import ZoneInfo

import icalendar
import recurring_ical_events

from tests.benchmarks.scratch import print_table, start_django

TARGET_SECONDS = 0.3
ZONES = ["Europe/Dublin", "Europe/Berlin", "Europe/Helsinki"]
RULES = ["FREQ=WEEKLY", "FREQ=WEEKLY;INTERVAL=2", "FREQ=WEEKLY;BYDAY=MO,TU,WE,TH,FR", "FREQ=WEEKLY;BYDAY=TU,TH"]


def calendar_file(number, zone, monday):
    """Thirty series, at hours that colleagues share so that some time stays free for all."""
    dice = random.Random(number)
    lines = ["BEGIN:VCALENDAR", "VERSION:2.0"]
    for series in range(30):
        day = monday + timedelta(days=dice.randrange(5))
        start = datetime(day.year, day.month, day.day, dice.choice([9, 10, 12, 15, 16]), tzinfo=ZoneInfo(ZONES[0]))
        start = start.astimezone(ZoneInfo(zone))
        lines += ["BEGIN:VEVENT", f"UID:{number}-{series}", f"DTSTART;TZID={zone}:{start:%Y%m%dT%H%M%S}"]
        lines += [f"DURATION:PT{dice.choice([15, 30, 60])}M", "SUMMARY:Planning"]
        lines += [f"RRULE:{dice.choice(RULES)};UNTIL={monday + timedelta(days=365):%Y%m%d}T000000Z"]
        lines += [f"EXDATE;TZID={zone}:{start + timedelta(weeks=dice.randrange(1, 50)):%Y%m%dT%H%M%S}", "END:VEVENT"]
    return "\r\n".join([*lines, "END:VCALENDAR", ""]).encode()


def measure(job, repeats):
    walls, cpus = [], []
    for _ in range(repeats):
        wall, cpu = time.perf_counter(), time.process_time()
        found = job()
        walls.append(time.perf_counter() - wall)
        cpus.append(time.process_time() - cpu)
    return found, [statistics.median(walls), max(walls), statistics.median(cpus)]


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--repeats", type=int, default=7)
    repeats = parser.parse_args().repeats
    start_django()
    from django.core.management import call_command

    from hrassist.employees.models import Employee
    from hrassist.schedule.calendars import services
    from hrassist.schedule.calendars.models import BusyTime
    from hrassist.schedule.meetings import availability, slots
    from hrassist.schedule.worktime.schedules import schedules_for

    call_command("migrate", verbosity=0)
    now = datetime.now(UTC)
    monday = now.date() - timedelta(days=now.weekday())
    employees = [Employee.objects.create(employee_id=f"B{n}", name=f"P {n}", time_zone=ZONES[n % 3]) for n in range(10)]
    files = {person.pk: calendar_file(n, person.time_zone, monday) for n, person in enumerate(employees)}
    for person in employees:
        services.import_file(person, files[person.pk], "work.ics", actor=None)
    print(f"{BusyTime.objects.count():,} busy times stored for {len(employees)} people.")

    def at_question_time(employees, start, end):
        people = []
        for pk, schedule in schedules_for(employees).items():
            events = recurring_ical_events.of(icalendar.Calendar.from_ical(files[pk])).between(start, end)
            people.append(slots.Person(schedule, [(event.start, event.end) for event in events]))
        return people

    rows, slowest = [], 0
    for label, first, length in [("Next week", 7, 7), ("A month, eleven months on", 329, 30)]:
        days = [monday + timedelta(days=first + offset) for offset in range(length)]
        start = datetime.combine(days[0], datetime.min.time(), UTC) - timedelta(days=1)
        end = start + timedelta(days=length + 2)
        answers = []
        for way, gather in [("Stored", availability.people_for), ("Baseline: expanded when asked", at_question_time)]:

            def options(gather=gather, start=start, end=end, days=days):
                people = gather(employees, start, end)
                return slots.find(people, minutes=30, days=days, zone=ZoneInfo(ZONES[0]), now=now)

            found, seconds = measure(options, repeats)
            answers.append(found)
            rows.append([label, way, *(f"{value * 1000:.0f}" for value in seconds)])
            slowest = max(slowest, seconds[0] if way == "Stored" else 0)
        assert answers[0] == answers[1] and len(answers[0]) == 3, answers
    print_table(["Asked for", "Busy times", "Median ms", "Slowest ms", "Median CPU ms"], rows)
    if slowest > TARGET_SECONDS:
        sys.exit(f"Slower than the target of {TARGET_SECONDS} s.")


if __name__ == "__main__":
    main()
