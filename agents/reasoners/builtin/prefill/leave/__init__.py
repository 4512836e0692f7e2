"""Reads a message about leave into the leave tools' arguments."""

from agents.reasoners.builtin.prefill.leave.next_action import INTENTS
from agents.tools import registry

registry.extend("leave", intents=INTENTS)
