"""Which agents' tools are spelt out for the model. It is told of every agent and tool, and can open any."""

from pydantic import BaseModel

from agents.core.decision import Note
from agents.core.plan import Plan
from agents.core.scratchpad import Scratchpad
from agents.core.steps import OwnStep
from agents.reasoners.model import steps
from agents.reasoners.planning.ranker import WORTH_OFFERING
from agents.tools import registry
from agents.tools.base import Agent, Result
from hrassist.errors import Refusal
from hrassist.system import switches

ALWAYS_OPEN = ("policy", "records")


class OpenTools(BaseModel):
    """Get the tools of these agents."""

    agents: list[str]


def in_use() -> list[Agent]:
    """An agent that is switched off stays on offer, since a call to it is what fetches HR's message."""
    with_tools = [agent for agent in registry.AGENTS if any(tool.is_for_model for tool in agent.tools)]
    return [agent for agent in with_tools if agent.is_in_use() or (agent.feature and switches.off(agent.feature))]


def opened(agents: list[Agent], pad: Scratchpad, plan: Plan) -> list[Agent]:
    """The likely agents are open from the start, which spares a call."""
    likely = [label for part in plan.parts for label, odds in part.understood.labels.items() if odds >= WORTH_OFFERING]
    likely += [item.intent for part in plan.parts for item in part.candidates if item.odds >= WORTH_OFFERING]
    names = {*ALWAYS_OPEN, *map(registry.agent_of, likely)}
    for step in steps.chosen(pad):
        names.update(step.action_input.get("agents", ()) if step.action == OwnStep.OPEN_TOOLS else [step.agent])
    return [agent for agent in agents if agent.name in names]


def open_tools(given: OpenTools) -> Note:
    known = [agent.name for agent in in_use()]
    if not given.agents or not set(given.agents) <= set(known):
        raise Refusal(f"The agents are: {', '.join(known)}.")
    result = Result(observation=f"These agents' tools can now be called: {', '.join(given.agents)}.")
    return Note("supervisor", OwnStep.OPEN_TOOLS, given.model_dump(), result)
