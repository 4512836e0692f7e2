"""Where the server may read from. The operator decides this in the environment; HR only chooses below it."""

import re
from pathlib import Path

from django.core.exceptions import ImproperlyConfigured

from hrassist.config import env

# A container, perhaps its account, and folders. It has no room for a password, a query or a chained URL.
_AZURE = re.compile(r"(?:abfss?|az)://[a-z0-9-]{3,63}(?:@[a-z0-9]+\.dfs\.core\.windows\.net)?(?:/[\w .=-]+)*")


def from_environment(name: str) -> list[str]:
    roots = []
    for number, item in enumerate(env.items(name), 1):
        root = item.removeprefix("file://").rstrip("/")
        is_folder = Path(root).is_absolute() and "::" not in root and "://" not in root
        if not (is_folder or _AZURE.fullmatch(root)) or ".." in root.split("/") or len(root) > 500:
            # The value is not repeated, since what is wrong with it may be a secret.
            raise ImproperlyConfigured(
                f"Entry {number} of {name} must be an absolute folder or abfs://container/folder, with no credentials."
            )
        roots.append(root)
    return roots
