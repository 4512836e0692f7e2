"""The domain agents, and `call`, the only way from a reasoner to a tool."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from django.core.exceptions import ImproperlyConfigured
from pydantic import ValidationError

from agents.tools import (
    calculator,
    cards,
    courtesy,
    details,
    eligibility,
    leave,
    letters,
    meetings,
    policy,
    profile,
    records,
    service_links,
    spending,
    switched,
    workforce,
)
from agents.tools.base import Action, ActionContext, Agent, Intent, Result, SkillStep, Tool, ToolContext, Unavailable
from hrassist.errors import Refusal
from hrassist.system import switches

AGENTS: list[Agent] = [
    policy.AGENT,
    eligibility.AGENT,
    records.AGENT,
    spending.AGENT,
    workforce.AGENT,
    calculator.AGENT,
    meetings.AGENT,
    leave.AGENT,
    letters.AGENT,
    service_links.AGENT,
    details.AGENT,
    profile.AGENT,
    courtesy.AGENT,
]


def register(agent: Agent) -> None:
    """For an agent of an app that this package must not import. Call it from the app's `loop_hooks` module."""
    for other in AGENTS:
        if other.name == agent.name:
            raise ImproperlyConfigured(f"There is already an agent named {agent.name!r}. Give yours another name.")
        if shared := _names(agent) & _names(other):
            raise ImproperlyConfigured(
                f"The agent {agent.name!r} must rename {min(shared)!r}: "
                f"the agent {other.name!r} has a tool, intent or action of that name."
            )
    AGENTS.append(agent)


def _names(agent: Agent) -> set[str]:
    return {
        *(tool.name for tool in agent.tools),
        *(intent.name for intent in agent.intents),
        *(action.__name__ for action in agent.actions),
    }


def extend(name: str, *, intents: Sequence[Intent], tools: Sequence[Tool] = ()) -> None:
    """Add intents and tools to a listed agent.

    The modules of `agents.reasoners.builtin.prefill` call this at start-up, since this package may not import them.
    """
    place = [agent.name for agent in AGENTS].index(name)
    agent = AGENTS[place]
    AGENTS[place] = replace(agent, intents=[*agent.intents, *intents], tools=[*tools, *agent.tools])


def tools() -> dict[str, Tool]:
    return {tool.name: tool for agent in AGENTS for tool in agent.tools}


def agents() -> dict[str, Agent]:
    return {agent.name: agent for agent in AGENTS}


def skill_steps() -> dict[str, SkillStep]:
    """The tools that a skill may call."""
    return {name: tool.skill_step for name, tool in tools().items() if tool.skill_step}


def intents() -> dict[str, Intent]:
    return {intent.name: intent for agent in AGENTS for intent in agent.intents}


def actions() -> dict[str, Action]:
    return {action.__name__: _while_on(agent, action) for agent in AGENTS for action in agent.actions}


def _while_on(agent: Agent, action: Action) -> Action:
    """The action, refused while its agent is switched off: a proposal can outlast the switch that allowed it."""

    def checked(context: ActionContext, details: dict[str, Any]) -> Result:
        if agent.feature and (switch := switches.off(agent.feature)):
            raise Unavailable(switch.message, instead=switched.reply(switch))
        return action(context, details)

    return checked


def switched_off(name: str) -> switches.Switch | None:
    """HR's switch for the tool or intent of this name, if it is off."""
    owner = agent_of(name)
    feature = next((agent.feature for agent in AGENTS if agent.name == owner), None)
    return switches.off(feature) if feature else None


def agent_of(name: str) -> str:
    """The agent that has a tool, an intent or an action of this name."""
    return next((agent.name for agent in AGENTS if name in _names(agent)), "supervisor")


def call(name: str, arguments: dict[str, Any], context: ToolContext) -> Result:
    """Run a tool. A wrong name or wrong arguments come back as an observation that a reasoner can act on."""
    if (tool := tools().get(name)) is None:
        return Result.bad_call(f"There is no such tool. The tools are: {', '.join(tools())}.")
    if switch := switched_off(name):
        return switched.reply(switch)
    try:
        tool.arguments.model_validate(arguments)
    except ValidationError as error:
        faults = (f"{'.'.join(map(str, fault['loc']))}: {fault['msg']}" for fault in error.errors()[:5])
        return Result.bad_call(f"Bad arguments. {'; '.join(faults)}")
    try:
        return cards.call(tool, arguments, context)
    except switches.SwitchedOff as refusal:
        return switched.reply(refusal.switch)
    except Refusal as refusal:
        return Result.bad_call(str(refusal))
