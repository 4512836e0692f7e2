"""Today is Wednesday 3 March 2027."""

import pytest

from agents.reasoners.builtin.prefill import absences
from agents.tools import registry
from agents.tools.base import Request, ToolContext
from hrassist.employees.access import Viewer
from tests.hrassist.schedule.leave.booking import approved, clock_fixture, march  # noqa: F401

pytestmark = pytest.mark.usefixtures("clock")


def ask(person, *turns):
    viewer, memory = Viewer.of(person.user), {}
    for text in turns:
        assert not memory or absences.continues(text, memory), text
        _, call = absences.next_action(Request(viewer, text, text, memory, bool(memory)), [])
        result = registry.call(call.tool, call.arguments, ToolContext(viewer))
        memory = result.memory
    return result


@pytest.mark.parametrize("first", ["Who in Design is away tomorrow?", "Is Tariq off on 31 April?"])
def test_a_follow_up_changes_the_days_and_keeps_the_people(cast, first):
    approved(cast.employee, march(8))
    assert "**Tariq Whitlock**: away, Monday 8 March" in ask(cast.colleague, first, "what about next week?").reply


@pytest.mark.parametrize("days", ["on 31 April", "at Easter", "on 04/05", "on the 12"])
def test_doubtful_days_are_asked_for(cast, days):
    result = ask(cast.manager, f"Who is away {days}?")
    assert (result.outcome, result.card.values["start"]) == ("clarify", None)


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ({"end": "2027-03-01"}, "end after it starts"),
        ({"end": "2031-01-01"}, "400 days"),
        ({"people": ["Ysolde"]}, "no colleague"),
        ({"where": [{"field": "sick_leave", "op": "below", "values": ["5"]}]}, "can only say"),
    ],
)
def test_impossible_days_strangers_and_private_filters_list_nobody(cast, arguments, cause):
    approved(cast.employee, march(8))
    result = registry.call(
        "who_is_away", {"start": "2027-03-08", **arguments}, ToolContext(Viewer.of(cast.manager.user))
    )
    assert cause in result.observation and "Tariq" not in result.observation
