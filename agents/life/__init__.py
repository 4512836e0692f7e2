"""Guides to life events, such as a death or a birth, and the checklists that come with them."""
