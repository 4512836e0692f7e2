"""Tags that templates use to show this app's data."""
