from datetime import date
from decimal import Decimal
from types import SimpleNamespace

import pytest
from django.conf import settings
from django.test import Client
from hypothesis import settings as hypothesis_settings

from hrassist.accounts.models import Role, RoleGrant, User
from hrassist.employees.models import Column, Employee, LeaveBalance
from hrassist.schedule.leave import kinds
from hrassist.system import generations
from tests import migrated
from tests.labelled import labelled  # noqa: F401
from tests.mail_server import smtp  # noqa: F401
from tests.processes import DATABASE_URL, site  # noqa: F401
from tests.provider_stand_ins import stand_in  # noqa: F401
from tests.remembered_encoders import remembered_encoders  # noqa: F401
from tests.scripted_model import allowed_model_servers, each_provider, model  # noqa: F401
from tests.selection import pytest_addoption, pytest_collection_modifyitems  # noqa: F401

hypothesis_settings.register_profile("seeded", derandomize=True, deadline=None, database=None, max_examples=60)
hypothesis_settings.load_profile("seeded")


@pytest.fixture(scope="session")
def django_db_modify_db_settings(django_db_modify_db_settings_parallel_suffix):
    """Start from the migrated database."""
    database = settings.DATABASES["default"]
    if DATABASE_URL:
        database["TEST"]["TEMPLATE"] = migrated.postgresql_template(DATABASE_URL)
    else:
        migrated.copy_sqlite(database["TEST"]["NAME"])


@pytest.fixture(scope="session")
def django_db_keepdb():
    """Or Django would delete the copy. It lies in a scratch folder, and goes with that."""
    return not DATABASE_URL


@pytest.fixture
def signed_in(db):
    def client_of(user):
        client = Client()
        client.force_login(user)
        return client

    return client_of


@pytest.fixture
def cast(db):
    """Four employees with logins: `employee` reports to `manager`; `hr` has the HR role; `colleague` is unrelated."""
    holiday = Column.objects.create(key="annual_leave", label="annual leave", kind="leave", unit="days")
    sick = Column.objects.create(key="sick_leave", label="sick leave", kind="leave", unit="days")
    Column.objects.create(key="locker", label="Locker", kind="text")
    kinds.follow_balances()

    def hire(employee_id, name, position, unit, pay, days, sick_days, **fields):
        email = f"{name.split()[0].lower()}@example.com"
        fields = {"location": "Leeds", "status": "Permanent", "grade": "B", "hire_date": date(2020, 2, 3), **fields}
        person = Employee.objects.create(
            employee_id=employee_id,
            user=User.objects.create(username=employee_id, name=name, email=email),
            name=name,
            email=email,
            position=position,
            unit=unit,
            pay=Decimal(pay),
            pay_currency="GBP",
            pay_period="month",
            **fields,
        )
        LeaveBalance.objects.create(employee=person, leave_type=holiday, amount=Decimal(days))
        LeaveBalance.objects.create(employee=person, leave_type=sick, amount=Decimal(sick_days))
        return person

    manager = hire("E1", "Odile Marchetti", "Design Lead", "Design", "6100", "23", "7", grade="D")
    employee = hire(
        "E2", "Tariq Whitlock", "Designer", "Design", "4400", "12", "6", manager=manager, extra={"locker": "K-41"}
    )
    hr = hire("E3", "Henrike Abara", "People Partner", "People", "5200", "17", "9")
    colleague = hire(
        "E4", "Corwin Nakamura", "Buyer", "Purchasing", "3870", "19.5", "4", status="Probation", location="York"
    )
    RoleGrant.objects.create(user=hr.user, role=Role.HR)
    generations.advance(generations.EMPLOYEES)
    return SimpleNamespace(employee=employee, manager=manager, hr=hr, colleague=colleague)
