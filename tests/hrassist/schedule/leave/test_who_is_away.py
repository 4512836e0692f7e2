"""Today is Wednesday 3 March 2027."""

import pytest

from agents.tools import registry
from agents.tools.base import ToolContext
from hrassist.employees.access import Viewer
from tests.hrassist.schedule.leave.booking import approved, clock_fixture, march  # noqa: F401
from tests.hrassist.schedule.saying import say

pytestmark = pytest.mark.usefixtures("clock")


@pytest.mark.parametrize(
    "first",
    [
        'away who=everyone | Who in [Design](is "unit=Design") is away [tomorrow](when)?',
        "away who=named | Is [Tariq](person) off on [31 April](when)?",
    ],
)
def test_a_follow_up_changes_the_days_and_keeps_the_people(cast, first):
    approved(cast.employee, march(8))
    assert "**Tariq Whitlock**: away, Monday 8 March" in say(cast.colleague, first, "and [next week](when)?").reply


@pytest.mark.parametrize("days", ["[31 April](when)", "[Easter](when)", "[04/05](when)", "12 March"])
def test_doubtful_days_are_asked_for(cast, days):
    result = say(cast.manager, f"away who=everyone | Who is away on {days}?")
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
