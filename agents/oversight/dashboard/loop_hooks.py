"""Counts each run as it ends, and its feedback as it is given."""

from agents.core import hooks
from agents.oversight.dashboard import counting

hooks.after_run.append(counting.count_run)
hooks.after_feedback.append(counting.note_feedback)
