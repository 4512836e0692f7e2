"""Email that is queued with the change that causes it, and sent afterwards."""
