"""Cuts a document into passages, and gives them vectors."""
