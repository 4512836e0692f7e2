"""Importing through the admin, and the choices that are remembered for the next file."""
