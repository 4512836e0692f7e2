"""Django's file storage, which holds policy files, unfinished imports and audit checkpoints. Settings import this."""

import json
from typing import Any

from django.core.exceptions import ImproperlyConfigured

from hrassist.config import env

BACKEND = "HRASSIST_STORAGE_BACKEND"
OPTIONS = "HRASSIST_STORAGE_OPTIONS"


def from_environment() -> dict[str, Any]:
    if not env.text(BACKEND):
        if env.text(OPTIONS):
            raise ImproperlyConfigured(f"{OPTIONS} needs {BACKEND}.")
        return {"BACKEND": "django.core.files.storage.FileSystemStorage"}
    if env.text("HRASSIST_FILES_DIR"):
        raise ImproperlyConfigured(f"Set either HRASSIST_FILES_DIR or {BACKEND}, not both.")
    try:
        options = json.loads(env.text(OPTIONS, "{}"))
    except (ValueError, RecursionError):
        options = None
    if not isinstance(options, dict):
        # The value is not repeated, since it may hold a credential.
        raise ImproperlyConfigured(f'{OPTIONS} must be a JSON object, such as {{"bucket_name": "hr"}}.')
    return {"BACKEND": env.text(BACKEND), "OPTIONS": options}


def check() -> None:
    """Refuse a backend that cannot be loaded now, and not at the first upload."""
    from django.core.files.storage import InvalidStorageError, Storage, storages

    try:
        storage = storages["default"]
    except InvalidStorageError:
        raise ImproperlyConfigured(f"{BACKEND} names {env.text(BACKEND)}, which is not installed.") from None
    except (TypeError, ValueError):
        raise ImproperlyConfigured(f"{env.text(BACKEND)} does not accept the options in {OPTIONS}.") from None
    if not isinstance(storage, Storage):
        raise ImproperlyConfigured(f"{BACKEND} names {env.text(BACKEND)}, which is not a Django storage class.")
