"""Fills a template from a record. Whatever is missing or cannot be printed stops the letter."""

from collections.abc import Mapping
from datetime import date

from django.utils import timezone
from django.utils.dateparse import parse_date
from django.utils.translation import gettext as _
from pydantic import BaseModel

from hrassist.access.company import profile
from hrassist.employees.fields import Kind
from hrassist.employees.models import Employee
from hrassist.employees.pay import is_pay
from hrassist.errors import Refusal
from hrassist.letters import printing, templating
from hrassist.letters.models import Letterhead, Template
from hrassist.letters.printing import Text
from hrassist.text import numbers

MAX_ADDRESSEE, MAX_DESTINATION = 120, 60


class Particulars(BaseModel):
    """What the employee adds to the record's values."""

    addressee: str = ""
    destination: str = ""
    first_day: date | None = None
    last_day: date | None = None


class BadParticular(Refusal):
    """The employee can mend this one."""

    def __init__(self, name: str, message: str) -> None:
        super().__init__(message)
        self.name = name


def draft(employee: Employee, template: Template, given: Particulars) -> Text:
    if employee.state == Employee.State.LEFT or (employee.hire_date or date.min) > timezone.localdate():
        raise Refusal(_("A letter confirms a current job, and the record shows none today."))
    letterhead, used = Letterhead.current(), templating.used_in(template)
    if not (company := company_name(letterhead)):
        raise Refusal(_("HR has not yet put the company’s name on the letterhead."))
    values = {**_from_record(employee), "company": company}
    missing = [name for name in used if name not in templating.TRIP and not templating.one_line(values.get(name, ""))]
    if missing:
        labels = templating.labels()
        raise Refusal(_("The record lacks: %s.") % "; ".join(str(labels.get(name, name)) for name in missing))
    text = _filled(template, letterhead, values | _trip(given, used), given.addressee)
    printing.pdf(text, letterhead)
    return text


def sample(template: Template, letterhead: Letterhead) -> bytes:
    """The PDF with each field's name in place of its value."""
    values = {name: f"[{name}]" for name in templating.used_in(template)}
    values["company"] = company_name(letterhead) or "[company]"
    return printing.pdf(_filled(template, letterhead, values, ""), letterhead)


def company_name(letterhead: Letterhead) -> str:
    return templating.one_line(letterhead.company or profile.current().name)


def shows_pay(template: Template) -> bool:
    columns = templating.own_columns()
    return any(name == "pay" or (name in columns and is_pay(columns[name])) for name in templating.used_in(template))


def _filled(template: Template, letterhead: Letterhead, values: Mapping[str, str], addressee: str) -> Text:
    addressee = templating.isolated(addressee)
    return Text(
        company=values["company"],
        address=templating.lines(letterhead.address),
        to=f"To: {addressee}" if addressee else "To whom it may concern",
        title=templating.fill(template.title, values),
        body=templating.fill(template.body, values),
        signatory=templating.lines(letterhead.signatory),
    )


def _from_record(employee: Employee) -> dict[str, str]:
    values = {}
    for key, column in templating.own_columns().items():
        value = employee.extra.get(key) or ""
        day = parse_date(value) if column.kind == Kind.DATE else None
        values[key] = numbers.day(day) if day else value
    for name in ("name", "employee_id", "position", "unit", "location", "status", "grade"):
        values[name] = getattr(employee, name)
    values["manager"] = employee.manager.name if employee.manager else ""
    values["hire_date"] = numbers.day(employee.hire_date) if employee.hire_date else ""
    if employee.pay and employee.pay_currency and employee.pay_period:
        values["pay"] = f"{numbers.money(employee.pay, employee.pay_currency)} {employee.get_pay_period_display()}"
    return values


def _trip(given: Particulars, used: list[str]) -> dict[str, str]:
    days = {"first_day": given.first_day, "last_day": given.last_day}
    values = {name: numbers.day(day) if day else "" for name, day in days.items()}
    values["destination"] = templating.one_line(given.destination)
    if empty := [name for name in templating.TRIP if name in used and not values[name]]:
        raise BadParticular(empty[0], _("Fill in the details of the trip, and I will show you the draft."))
    if (
        "last_day" in used
        and given.last_day
        and given.last_day < max(given.first_day or date.min, timezone.localdate())
    ):
        raise BadParticular("last_day", _("The trip cannot end before it begins, or before today."))
    return values
