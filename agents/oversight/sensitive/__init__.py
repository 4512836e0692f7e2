"""Recognises matters that need a person, and says where help is."""
