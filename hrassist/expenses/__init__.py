"""Imported expenses, and the typed queries over them."""
