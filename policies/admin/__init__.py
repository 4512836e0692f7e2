"""HR's pages for documents."""

from policies.admin import documents  # noqa: F401
