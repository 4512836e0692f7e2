from types import SimpleNamespace

import pytest

from hrassist.access.logins import services
from hrassist.employees.models import Employee
from hrassist.system import generations
from tests.admin.conftest import administrator, make_run  # noqa: F401
from tests.admin.test_site import add_rows  # noqa: F401


@pytest.fixture
def staff(cast):
    """One holder of each role beside `cast`. All work in Leeds, which is what `limited_hr` covers."""

    def hire(employee_id, name, role, **limit):
        email = f"{name.split()[0].lower()}@example.com"
        person = Employee.objects.create(
            employee_id=employee_id, name=name, email=email, location="Leeds", unit="Staff"
        )
        services.grant_role(services.account_for(person), role, actor=None, **limit)
        return person.user

    people = SimpleNamespace(
        hr=cast.hr.user,
        limited_hr=hire("S1", "Lotte Vermeulen", "hr", locations=["Leeds"]),
        confidential_hr=hire("S2", "Casimir Obuya", "confidential_hr"),
        auditor=hire("S3", "Aurelio Tamblyn", "auditor"),
        administrator=hire("S4", "Dagny Ferreira", "administrator"),
    )
    generations.advance(generations.EMPLOYEES)
    return people
