"""Uploads that wait, and the choices that are remembered for the next file."""
