"""One file that holds a whole installation, and restoring from it."""
