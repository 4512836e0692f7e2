"""Gives HR's approved answer, once the plan shows a question that has one."""

from agents.core import hooks
from agents.oversight.approved import answering

hooks.shortcuts.append(answering.decide)
