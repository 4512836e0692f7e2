"""Load the demo company, and never beside real data: the demo lets anyone sign in as HR."""

import hashlib
import io
import json
import tempfile
import tomllib
from dataclasses import replace
from pathlib import Path

from django.apps import apps
from django.conf import settings
from django.core.management import call_command
from django.db import transaction
from django.utils import timezone
from django.utils.module_loading import import_string

from hrassist.access.logins import services as accounts
from hrassist.access.logins.demo import HR_EMPLOYEE_ID
from hrassist.accounts.models import Role, User
from hrassist.changes import services as changes
from hrassist.employees.models import Employee
from hrassist.errors import Refusal
from hrassist.intake.demo import calendars, expenses
from hrassist.models import DemoLoad
from hrassist.schedule.leave import kinds
from hrassist.schedule.leave.models import LeaveKind
from hrassist.schedule.worktime import services as worktime
from hrassist.schedule.worktime import weeks
from hrassist.schedule.worktime.models import Location
from hrassist.system.running import database

DATA = Path(__file__).resolve().parent / "data"
# What a company brings in, and the fields that tell one row's content from another's.
IMPORTED = {
    "employees.Employee": ["employee_id", "name", "email", "position", "hire_date", "pay", "extra"],
    "employees.LeaveBalance": ["employee__employee_id", "leave_type__key", "amount"],
    "expenses.Expense": ["fingerprint"],
    "policies.Version": ["checksum"],
}
LOCATIONS = {"Dublin": ("IE", ""), "Berlin": ("DE", "BE"), "Toronto": ("CA", "ON")}
LETTERHEAD = {
    "company": "Larkspur",
    "address": "1 Example Quay, Dublin 2, Ireland\npeople@example.com",
    "signatory": "The People team",
}
RESTRICTED = {
    "berlin-supplement.md": "--location=Berlin",
    "manager-guide.md": "--managers-only",
    "salary-bands.md": "--hr-only",
}


def is_loaded() -> bool:
    return DemoLoad.objects.exists()


def refuse_real_data() -> None:
    load = DemoLoad.objects.first()
    known = set(load.digests if load else ())
    if not known.issuperset(_digests()):
        if settings.DATABASE_URL:
            place, remedy = "The database in DATABASE_URL", "unset DATABASE_URL"
        else:
            place, remedy = f"The data folder {settings.DATA_DIR}", "set HRASSIST_DATA_DIR to an empty folder"
        raise Refusal(
            f"{place} holds data that is not the demo's, and --demo would let anyone read it; "
            f"start without --demo, or {remedy}."
        )


def adopt_changes() -> None:
    """What is added while the demo is served is open to every visitor already, so it becomes part of the demo."""
    with transaction.atomic():
        for load in DemoLoad.objects.select_for_update():
            load.digests = _digests()
            load.save(update_fields=["digests"])


def load() -> None:
    """Does nothing the second time. It is one transaction, so an interrupted load leaves no half of a company."""
    with database.exclusively(), transaction.atomic():
        refuse_real_data()
        if is_loaded():
            return
        _import("import_employees", DATA / "employees.csv")
        _set_up_locations()
        _set_up_leave()
        apps.get_model("letters.Letterhead").objects.update_or_create(pk=1, defaults=LETTERHEAD)
        with tempfile.TemporaryDirectory() as folder:
            path = Path(folder) / "demo-expenses.csv"
            expenses.write(path, DATA / "merchants.csv", timezone.localdate())
            _import("import_expenses", path)
        _import("import_policies", DATA / "policies")
        for path in sorted(DATA.glob("restricted/*.md")):
            _import("import_policies", path, RESTRICTED[path.name])
        _review_rules()
        for service in tomllib.loads((DATA / "services.toml").read_text("utf-8"))["services"]:
            import_string("policies.service_links.services.add_service")(actor=None, **service)
        for key, fields in tomllib.loads((DATA / "guides.toml").read_text("utf-8")).items():
            import_string("agents.life.guides.edit_shipped")(key, **fields)
        account = accounts.account_for(Employee.objects.get(employee_id=HR_EMPLOYEE_ID))
        for role in (Role.HR, Role.CONFIDENTIAL_HR, Role.ADMINISTRATOR):
            accounts.grant_role(account, role, actor=None)
        mover = accounts.account_for(Employee.objects.get(employee_id="L1025"))
        changes.propose("address", "7 Orchard Lane, Dublin 6", actor=mover)
        calendars.load(timezone.now())
        DemoLoad.objects.create(digests=_digests())


def _review_rules() -> None:
    """As HR would: a draft with a condition that no record can settle is rejected, and the rest are approved."""
    for rule in apps.get_model("policies.Rule").objects.all():
        is_open = any(condition["field"] == "other" for condition in rule.conditions)
        rule.status, rule.reviewed_at = "rejected" if is_open else "approved", timezone.now()
        rule.save()


def _set_up_leave() -> None:
    """Give the kinds of leave the terms that the demo's handbook states."""
    for kind in LeaveKind.objects.all():
        if kind.is_sickness:
            kind.year_start_month, kind.entitlement, kind.carry_over_cap = 1, 10, 0
        elif kinds.is_holiday(kind):
            kind.year_start_month, kind.entitlement, kind.accrual = 1, 25, LeaveKind.Accrual.MONTHLY
            kind.carry_over_cap, kind.carry_over_months = 5, 3
            kind.notice = [[0, 3, "working days"], [2, 2, "weeks"], [5, 4, "weeks"]]
        kinds.save(kind, actor=None)
    for label in ("bereavement leave", "maternity leave", "partner leave", "adoption leave", "jury service"):
        kinds.save(kinds.named(label), actor=None)


def _set_up_locations() -> None:
    # The handbook's week of 37.5 hours.
    week = {weekday: replace(day, break_minutes=30) for weekday, day in weeks.usual().items()}
    for location in Location.objects.filter(name__in=LOCATIONS):
        country, region = LOCATIONS[location.name]
        worktime.set_up(
            location, country=country, subdivision=region, time_zone=location.time_zone, week=week, actor=None
        )


def _import(command: str, path: Path, *flags: str) -> None:
    call_command(command, str(path), *flags, stdout=io.StringIO())


def _digests() -> list[str]:
    tables = {label: apps.get_model(label).objects.values_list(*fields) for label, fields in IMPORTED.items()}
    tables["accounts.User"] = User.objects.filter(employee=None).values_list("username")
    return [
        hashlib.sha256(json.dumps([label, row], default=str, sort_keys=True).encode()).hexdigest()[:16]
        for label, rows in tables.items()
        for row in rows
    ]
