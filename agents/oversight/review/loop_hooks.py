"""Flags a run for review as its steps are stored, and when it gets a thumbs-down."""

from agents.core import hooks
from agents.models import Run
from agents.oversight.review import flags, services


def note_feedback(run: Run) -> None:
    if run.feedback == Run.Feedback.DOWN:
        services.dispute(run)


hooks.after_step.append(flags.note)
hooks.after_feedback.append(note_feedback)
