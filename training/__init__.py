"""Trains the adapters that ship with HR Assist. Not part of the wheel: see README.md."""
