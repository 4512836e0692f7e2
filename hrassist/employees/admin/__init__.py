from hrassist.employees.admin import records, statuses

__all__ = ["records", "statuses"]
