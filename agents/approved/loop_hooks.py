"""Gives HR's approved answer, once the plan shows a question that has one."""

from agents.approved import answering
from agents.core import hooks

hooks.shortcuts.append(answering.decide)
