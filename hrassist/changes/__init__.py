"""Changes of details, and how they and approved leave reach the system of record."""
