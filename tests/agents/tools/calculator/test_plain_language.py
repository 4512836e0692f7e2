"""Read by the real models, so a choice that holds the right answer is enough."""

import pytest

from agents import services
from tests.assistant.conftest import publish  # noqa: F401

HANDBOOK = """# Handbook

## Selling holiday

Holiday may be sold in June. The payment is your monthly salary divided by 22, multiplied by the days sold.

## Mileage

Work journeys in your own van are paid at 40p per mile. The school run is not covered.

## Holiday

Holiday is booked in the portal. Staff in Leeds cannot take holiday in stocktaking week.
"""


@pytest.fixture
def say(publish, cast):  # noqa: F811
    publish(HANDBOOK)
    return lambda text: services.ask(cast.employee.user, text).answer


def test_sums_and_eligibility_in_plain_words(say):
    assert "600 GBP" in say("What would I be paid for selling three days of holiday?")
    assert "20 GBP" in say("50 miles in my van to a customer, how much can I claim?")

    excluded = say("How much can I claim for 50 miles of school run in my van?")
    assert "school run is not covered" in excluded and "20 GBP" not in excluded

    assert "not eligible" not in say("Am I eligible to take holiday?")


@pytest.mark.parametrize(
    "question",
    ["How much would my supervisor get for selling 3 days of holiday?", "Is my boss eligible to take holiday?"],
)
def test_a_question_for_a_colleague_who_is_not_named_is_not_taken_for_the_askers(publish, cast, question):  # noqa: F811
    publish(HANDBOOK)

    run = services.ask(cast.employee.user, question)

    assert run.outcome == "clarify" and "For someone else" in run.answer
