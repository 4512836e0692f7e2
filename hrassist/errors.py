class Refusal(Exception):
    """Input that cannot be used. The message is one sentence for the person who gave it, and names the cause."""
