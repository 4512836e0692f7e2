"""Talks to the meetings agent without the router."""

from agents.reasoners.builtin.prefill.meetings import next_action
from agents.tools import registry
from agents.tools.base import Call, Request, ToolContext
from agents.tools.meetings.thread import FOR_ONE_TURN
from hrassist.employees.access import Viewer


def say(person, *turns):
    """The result of the last turn. Each one after the first must be taken as a follow-up."""
    viewer, memory = Viewer.of(person.user), {}
    for text in turns:
        assert not memory or next_action.continues(text, memory), text
        _, move = next_action.arrange(Request(viewer, text, text, memory, bool(memory)), [])
        result = registry.call(move.tool, move.arguments, ToolContext(viewer)) if isinstance(move, Call) else move
        memory = {key: value for key, value in memory.items() if key not in FOR_ONE_TURN} | result.memory
    return result


def labels(result):
    assert result.offer, result.observation
    return [option.label for option in result.offer.options]
