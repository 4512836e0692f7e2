"""Adds the agent that follows approved skills."""

from agents.oversight.skills import following
from agents.tools import registry

registry.register(following.AGENT)
