"""Follows an approved skill in place of planning."""

from agents.core import hooks
from agents.oversight.skills import following

hooks.shortcuts.append(following.decide)
