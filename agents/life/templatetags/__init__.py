"""Checklists in the menu."""
