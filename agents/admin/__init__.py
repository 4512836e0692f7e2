from agents.admin import transcripts

__all__ = ["transcripts"]
