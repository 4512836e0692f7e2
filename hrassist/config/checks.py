from importlib import metadata
from typing import Any

from django.core import checks

RIVAL = "openai-agents"


def agents_package_is_ours(**kwargs: Any) -> list[checks.CheckMessage]:
    """An error if `RIVAL` is installed: it has a top-level `agents` package too, and one overwrites the other."""
    try:
        metadata.distribution(RIVAL)
    except metadata.PackageNotFoundError:
        return []
    return [
        checks.Error(
            f"{RIVAL} is installed here, and its `agents` package collides with HR Assist's.",
            hint="Install HR Assist in a virtual environment of its own.",
            id="hrassist.E001",
        )
    ]
