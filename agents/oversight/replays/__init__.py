"""Asks reviewed questions again, to show which answers a change has altered."""
