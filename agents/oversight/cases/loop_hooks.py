"""Adds the cases agent and the answers about the assistant, and offers a case whenever it could not help."""

from agents.core import hooks
from agents.oversight import case_offer
from agents.oversight.cases import about, agent
from agents.tools import registry

registry.register(agent.AGENT)
registry.extend("reception", intents=[about.INTENT], tools=[about.TOOL])
hooks.offers_of_help.append(lambda run: case_offer.offer(is_confidential=run.needs_confidential_case))
