"""Locations, public holidays, working patterns and personal preferences."""
