import pytest

from agents import services
from policies.services import PolicyFile
from tests.publishing import import_files

HANDBOOK = """# Staff handbook

## Annual Leave (AL)

Staff earn 2 days of annual leave for each full month worked.

Up to 5 unused days of annual leave may be carried into the next year.

## Selling annual leave

Annual leave may be sold in June. The payment is your monthly salary divided by {divisor}, multiplied by the days sold.

## Sick leave

A doctor's note is needed from the fourth day of sickness. Sick leave cannot be sold.

## Speaking up

To report harassment, discrimination or other misconduct, contact the Ombud at ombud@example.com.
"""


@pytest.fixture
def publish(db):
    def publish(text=HANDBOOK, name="handbook.md", divisor=20):
        import_files([PolicyFile(name, name, text.replace("{divisor}", str(divisor)).encode())], actor=None)

    return publish


@pytest.fixture
def chat(cast, publish):
    """`chat(person, *messages)` gives the last message's run, in a company with the handbook above."""
    publish()

    def chat(person, *messages):
        conversation = services.start_conversation(person.user)
        return [services.ask(person.user, message, conversation) for message in messages][-1]

    return chat
