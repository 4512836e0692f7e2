"""Unanswered questions, grouped by subject."""
