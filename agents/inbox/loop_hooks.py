"""Adds the inbox agent."""

from agents.inbox import agent
from agents.tools import registry

registry.register(agent.AGENT)
