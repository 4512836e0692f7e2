import pytest

from hrassist.access.company import services
from tests.assistant.conftest import chat, publish  # noqa: F401


@pytest.fixture
def switch_off(cast):
    """Returns the reply that employees then get."""

    def switch_off(feature):
        message = "We have changed to *Portal* as of 3 March."
        services.set_switch(feature, is_on=False, message=message, link="https://example.com/a_(b)", actor=cast.hr.user)
        return "We have changed to \\*Portal\\* as of 3 March.\n\n[example.com](https://example.com/a_\\(b\\))"

    return switch_off
