"""Counts feedback as it is given."""

from agents.core import hooks
from agents.oversight.dashboard import counting

hooks.after_feedback.append(counting.note_feedback)
