"""Turns answers, steps and charts into HTML, for the chat and for the admin."""
