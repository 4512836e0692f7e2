"""Recognises matters that need a person, before any reasoner or language model sees the message."""

from agents.core import hooks
from agents.oversight.sensitive import recognition, reply
from agents.tools.base import Result, ToolContext


def screen(text: str, context: ToolContext) -> Result | None:
    concern = recognition.recognise(text)
    return reply.to(concern.matter, concern.language, context) if concern else None


hooks.screens.append(screen)
