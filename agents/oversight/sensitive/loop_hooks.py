"""Recognises matters that need a person, before any reasoner or language model sees the message."""

from agents.core import hooks
from agents.oversight.sensitive import recognition, reply
from agents.tools.base import Result, ToolContext


def screen(text: str, context: ToolContext) -> Result | None:
    if (concern := recognition.assess(text)) is None:
        return None
    return reply.to(concern.matter, concern.language, context) if concern.is_sure else reply.quiet_line(concern)


hooks.screens.append(screen)
