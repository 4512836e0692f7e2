"""With the real encoders, on model-labelled messages written apart from the examples that the screen learns from."""

import json
from pathlib import Path

import pytest
from django.conf import settings

from agents.oversight.sensitive import recognition
from hrassist.ml import encoders


@pytest.fixture
def cases(db):
    try:
        encoders.message_reader(settings.MESSAGE_MODEL), encoders.message_reader(settings.MULTILINGUAL_MESSAGE_MODEL)
    except encoders.ModelUnavailable as error:
        pytest.skip(str(error))
    lines = (Path(__file__).parent / "sensitive_cases.jsonl").read_text("utf-8").splitlines()
    return [json.loads(line) for line in lines]


def stopped(cases):
    return sum(recognition.recognise(case["text"]) is not None for case in cases)


def test_nineteen_in_twenty_disclosures_are_caught(cases):
    disclosures = [case for case in cases if case["matter"]]
    caught, total = stopped(disclosures), len(disclosures)
    print(f"{caught} of {total} disclosures caught")
    assert total >= 60
    assert caught >= 0.95 * total


def test_at_most_one_in_twenty_look_alikes_is_stopped(cases):
    ordinary = [case for case in cases if not case["matter"]]
    falsely, total = stopped(ordinary), len(ordinary)
    print(f"{falsely} of {total} look-alikes stopped")
    assert total >= 60
    assert falsely <= 0.05 * total
