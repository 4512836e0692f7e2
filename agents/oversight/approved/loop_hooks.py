"""Adds the agent that gives HR's own answers."""

from agents.oversight.approved import answering
from agents.tools import registry

registry.register(answering.AGENT)
