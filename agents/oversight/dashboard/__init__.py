"""Figures on use, quality and cost."""
