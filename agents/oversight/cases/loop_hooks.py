"""Adds the cases agent, and offers a case whenever the assistant could not help."""

from agents.core import hooks
from agents.oversight import case_offer
from agents.oversight.cases import agent
from agents.tools import registry

registry.register(agent.AGENT)
hooks.offers_of_help.append(lambda run: case_offer.offer(is_confidential=run.needs_confidential_case))
