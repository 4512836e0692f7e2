from hrassist.employees.admin import records

__all__ = ["records"]
