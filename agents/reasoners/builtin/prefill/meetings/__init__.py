"""Prefills the meeting tools: `tagging` says which words mean what, and `people` and `times` turn them into values."""

from agents.reasoners.builtin.prefill.meetings import next_action
from agents.tools import registry

registry.extend("meetings", intents=[next_action.INTENT])
