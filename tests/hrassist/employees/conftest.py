import pytest

from hrassist.files.tables.conventions import Hints
from hrassist.intake.employees.services import import_employees


@pytest.fixture
def load(db):
    def load(text, corrections=None, **hints):
        return import_employees(text.encode(), "staff.csv", actor=None, hints=Hints(**hints), corrections=corrections)

    return load
