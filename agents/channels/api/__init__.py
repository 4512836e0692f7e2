"""The JSON API for conversations, runs and proposals."""
