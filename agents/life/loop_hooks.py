"""Adds the life events agent."""

from agents.life import agent
from agents.tools import registry

registry.register(agent.AGENT)
