"""The audit trail's pages."""

from hrassist.system.audit.admin import trail

__all__ = ["trail"]
