import pytest

from tests.policies.library import library_fixture  # noqa: F401


@pytest.fixture
def keywords_only(library):
    """The search then needs no model, so that no retraining changes these tests."""
    library.models.available = False
