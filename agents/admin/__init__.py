"""HR's home page and the transcripts."""

from agents.admin import transcripts

__all__ = ["transcripts"]
