"""What a conversation's steps read of pay and other private fields."""

import json
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from typing import Any

from django.db.models import QuerySet

from agents.core.steps import OwnStep
from agents.models import Step
from agents.tools import registry
from agents.tools.base import Privacy
from hrassist.employees.access import Level
from hrassist.employees.fields import fields
from hrassist.employees.models import Employee
from hrassist.text.words import LETTERS

# The frame of a reply about a record. Every other word in it may be the value.
FRAME = {"Your", "your", "is", "are", "and", "of", "the", "The", "a", "s", "on", "as", "in", "to", "from", "for"}
# The parts of a stored result that a tool fills with what it read.
OUTPUT = ("reply", "links", "chart", "memory", "offer", "effects")


@dataclass
class PrivateData:
    is_private: bool = False
    # What tools said of private data.
    observations: list[str] = field(default_factory=list)
    # Words that are, or may be, the value of a private field that is not a figure.
    words: set[str] = field(default_factory=set)
    # The digits of figures that are hidden wherever they stand.
    figures: set[str] = field(default_factory=set)


def open_actions() -> list[str]:
    """The actions whose steps hide nothing. Any other is private, so a new or a removed tool needs no entry."""
    tools = [name for name, tool in registry.tools().items() if tool.privacy == Privacy.OPEN]
    actions = [
        action.__name__ for agent in registry.AGENTS if agent.privacy == Privacy.OPEN for action in agent.actions
    ]
    return sorted({*OwnStep.values, *tools, *actions} - {OwnStep.REPLY})


def open_agents() -> list[str]:
    """Those whose replies without a tool hide nothing."""
    return sorted(agent.name for agent in registry.AGENTS if agent.privacy == Privacy.OPEN)


def private_steps() -> QuerySet[Step]:
    """Those whose `privacy_of` is not open."""
    return Step.objects.exclude(action__in=open_actions()).exclude(action=OwnStep.REPLY, agent__in=open_agents())


def privacy_of(step: Step) -> Privacy:
    if tool := registry.tools().get(step.action):
        return tool.privacy
    if step.action in open_actions():
        return Privacy.OPEN
    agent = registry.agents().get(step.agent if step.action == OwnStep.REPLY else registry.agent_of(step.action))
    return agent.privacy if agent else Privacy.PRIVATE


def reading(steps: Iterable[Step], asker_id: int) -> PrivateData:
    found, people = PrivateData(), set()
    for step in steps:
        if (privacy := privacy_of(step)) == Privacy.OPEN:
            continue
        result = step.data.get("result", {})
        people.update(result.get("memory", {}).get("people", ()))
        if privacy == Privacy.PRIVATE:
            card = result.get("card") or {}
            on_card = [card.get("values"), card.get("details")]
            shown = "\n".join(_texts([step.observation, *on_card, *(result.get(key) for key in OUTPUT)]))
            found.observations.append(shown)
            # A model may repeat a word in another case.
            words = LETTERS.findall(shown)
            found.words |= {form for word in words for form in (word, word.lower(), word.capitalize())} - FRAME
        if privacy != Privacy.BY_FIELD:
            found.is_private = True
            continue
        known = fields()
        # A field that is no longer known, or was named in other words, counts as private.
        read = [known.get(key) for key in queried_keys(step.action_input.get("query")) if key]
        private = [item for item in read if item is None or item.level == Level.PRIVATE]
        if not private:
            continue
        found.is_private = True
        found.observations.append(step.observation)
        if result.get("outcome", "answered") == "answered" and not all(item and item.is_numeric for item in private):
            labels = " ".join(item.label for item in read if item)
            found.words |= set(LETTERS.findall(step.observation)) - FRAME - set(LETTERS.findall(labels))
    if found.is_private:
        records = Employee.objects.filter(employee_id__in=people) | Employee.objects.filter(user=asker_id)
        for grade, extra in records.values_list("grade", "extra"):
            found.words |= set(LETTERS.findall(" ".join([grade, *map(str, extra.values())]))) - FRAME
    return found


def _texts(value: Any) -> Iterator[str]:
    if isinstance(value, dict | list):
        for item in value.values() if isinstance(value, dict) else value:
            yield from _texts(item)
    elif value is not None:
        yield str(value)


def queried_keys(query: Any) -> Iterator[str]:
    """The fields that a record query shows, filters, groups or sorts by."""
    try:
        query = json.loads(query) if isinstance(query, str) else query
        yield from map(str, query.get("fields") or ())
        yield from (str(query.get(name) or "") for name in ("group_by", "order_by"))
        yield from (str(condition["field"]) for condition in query.get("where") or ())
    except (AttributeError, KeyError, TypeError, ValueError):
        yield "unreadable"
