import pytest

from agents.oversight.sensitive import wording
from agents.oversight.sensitive.models import Wording


@pytest.fixture
def set_wording(cast):
    def set_wording(matter="general", **fields):
        contacts = {"first_contact": "Ines Duarte, ines@example.com", "second_contact": "Ethics line 0800 555 019"}
        return wording.save(
            Wording(matter=matter, **{"text": "We take this seriously.", **contacts, **fields}), actor=cast.hr.user
        )

    return set_wording
