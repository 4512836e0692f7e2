"""The admin's look and navigation."""

from typing import Any

UNFOLD: dict[str, Any] = {"SITE_TITLE": "HR Assist", "SITE_HEADER": "HR Assist"}
