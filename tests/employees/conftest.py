import pytest

from hrassist.employees.importing.services import import_employees
from hrassist.tables.conventions import Hints


@pytest.fixture
def load(db):
    def load(text, corrections=None, **hints):
        return import_employees(text.encode(), "staff.csv", actor=None, hints=Hints(**hints), corrections=corrections)

    return load
