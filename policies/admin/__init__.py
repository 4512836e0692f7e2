"""HR's pages for documents and the kinds of leave."""

from policies.admin import documents, leave_kinds  # noqa: F401
