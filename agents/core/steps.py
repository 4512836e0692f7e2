"""The steps that are not calls to a tool."""

from django.db.models import TextChoices
from django.utils.translation import gettext_lazy as _


class OwnStep(TextChoices):
    """As stored in `Step.action`, each with its wording in a transcript."""

    SCREEN = "screen", _("Checked whether this is a matter for a person")
    PLAN = "plan", _("Worked out what was asked")
    REPLY = "reply", _("Replied")
    CONFIRM = "confirm", _("Confirm")
    FALLBACK = "fallback", _("Handed over to the built-in reasoner")
    ANSWER = "answer", _("Checked the answer against its sources")
    # A language model's call that could not be run.
    UNKNOWN_TOOL = "unknown_tool", _("Unknown tool")
    BAD_FINAL_ANSWER = "final_answer", _("Final answer")
