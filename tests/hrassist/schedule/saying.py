"""Hands labelled messages, written as in the training data, straight to their intents."""

from unittest.mock import patch

from agents.reasoners.planning import reading
from agents.tools import registry
from agents.tools.base import Call, Request, ToolContext
from hrassist.employees.access import Viewer
from tests.labelled import understanding
from training.messages import parse_line


def say(person, *lines, label=""):
    """The last turn's result, or None without a candidate. Each follows up, and keeps the label unless it has one."""
    viewer, memory, read = Viewer.of(person.user), {}, {}
    for line in lines:
        label, _, text = line.rpartition(" | ") if " | " in line else (label, "", line)
        (part,) = parse_line(f"{label} | {text}")
        read[part.text] = understood = understanding(part)
        intent = registry.intents()[part.label]
        with patch.object(reading, "understand", lambda text, before: read[text]):
            if not (found := intent.candidates(Request(viewer, part.text, understood, memory))):
                return None
            _, move = intent.next_action(Request(viewer, part.text, understood, memory, chosen=found[0].values), [])
        result = registry.call(move.tool, move.arguments, ToolContext(viewer)) if isinstance(move, Call) else move
        memory = {**memory, **result.memory, "asked": [part.text]}
    return result
