from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from django.core.management.base import BaseCommand

from hrassist.employees.lookup import find_employee
from hrassist.files.tables.delimited import read_file
from hrassist.schedule.calendars import services
from hrassist.schedule.calendars.models import Calendar


class Command(BaseCommand):
    help = "Replace an employee's busy times with those in an .ics file. Titles and attendees are not stored."
    requires_system_checks = []

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("--for", dest="employee_id", metavar="ID", required=True, help="The employee's id.")
        parser.add_argument("file", type=Path, metavar="FILE")

    def handle(self, *, employee_id: str, file: Path, **options: Any) -> None:
        employee = find_employee(employee_id)
        had_link = Calendar.objects.filter(employee=employee).exclude(link="").exists()
        calendar = services.import_file(employee, read_file(file), file.name, actor=None)
        if had_link:
            self.stderr.write(f"The file replaces the calendar link of {employee}.", self.style.WARNING)
        count = calendar.busy_times.count()
        self.stdout.write(f"Busy times of {employee}: {count:,}, known until {calendar.known_until:%Y-%m-%d}.")
