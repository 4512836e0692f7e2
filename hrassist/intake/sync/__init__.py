"""Fetches exports from a folder or cloud storage on a schedule."""
