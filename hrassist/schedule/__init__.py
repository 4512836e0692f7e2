"""When people work, are away and meet."""
