"""HR's pages for records and status words."""

from hrassist.employees.admin import records, statuses

__all__ = ["records", "statuses"]
