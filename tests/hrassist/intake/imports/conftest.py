from types import SimpleNamespace

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.test import Client

from hrassist.access.logins import services
from hrassist.accounts.models import Role
from hrassist.intake.employees.plan import Decisions
from hrassist.intake.employees.services import import_employees
from tests.hrassist.intake.imports.staff import EMPLOYEES, export, person


@pytest.fixture
def run(db):
    def run(text, accept=False, **decisions):
        return import_employees(text.encode(), "staff.csv", actor=None, accept=accept, decisions=Decisions(**decisions))

    return run


@pytest.fixture
def staff(run):
    """The people of `export()`. Ines (K1) is HR, and Marek (K2) has an account with a password and a token."""
    run(export())
    hr, marek = services.account_for(person("K1")), services.account_for(person("K2"))
    services.grant_role(hr, Role.HR, actor=None)
    marek.set_password("marek's own password")
    marek.save()
    client = Client()
    client.force_login(hr)
    return SimpleNamespace(hr=hr, client=client, marek=marek, token=services.create_token(marek, actor=None))


@pytest.fixture
def preview(staff):
    """Upload a file as HR, and open its preview."""

    def preview(text):
        columns = staff.client.post(f"{EMPLOYEES}import/", {"file": SimpleUploadedFile("staff.csv", text.encode())})
        return staff.client.get(columns.url.replace("/columns/", "/preview/"))

    return preview


@pytest.fixture
def confirm(staff):
    def confirm(page, **ticks):
        values = {"confirm": "", "revision": page.context["upload"].revision, **ticks}
        return staff.client.post(page.wsgi_request.get_full_path(), values, follow=True)

    return confirm
