"""Retention, legal holds, and the export and erasure of one person's data."""
