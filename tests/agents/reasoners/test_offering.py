import pytest

from agents.core.candidates import Candidate
from agents.core.plan import PlannedPart, Tier
from agents.models import Outcome
from agents.reasoners.planning import offering
from agents.tools.base import Result


@pytest.mark.parametrize(
    "reply",
    ["**Lockers**: Ask at the desk.", "Ask at the desk. [1]\n\nAlso, under “Keys”: Return them on leaving. [2]"],
)
def test_a_preview_repeats_neither_its_label_nor_another_choice(reply):
    tried = [(Candidate(label="Lockers"), Result.say(Outcome.ANSWERED, reply))]
    _thought, result = offering.offer(PlannedPart(text="locker?", tier=Tier.TORN), tried, {})

    assert [choice.preview for choice in result.choices] == ["Ask at the desk."]
