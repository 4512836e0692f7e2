import pytest

from agents.life import guides

STEPS = "Write your letter | employee | 0\nAgree a handover | manager | 2\nConfirm final pay | HR | 30"


@pytest.fixture
def resigning(db):
    guides.edit_shipped("resigning", steps=STEPS, questions="")
    return guides.get("resigning")
