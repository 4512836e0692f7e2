"""Matters handed to a person in HR, and who may read which conversation."""
