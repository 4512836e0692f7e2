from hrassist.audit.admin import trail

__all__ = ["trail"]
