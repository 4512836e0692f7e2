"""Reads the registration of the Microsoft Teams bot."""

from uuid import UUID

from django.core.exceptions import ImproperlyConfigured

from hrassist.config import env

APP_ID, APP_SECRET, TENANT_ID = NAMES = "HRASSIST_TEAMS_APP_ID", "HRASSIST_TEAMS_APP_SECRET", "HRASSIST_TEAMS_TENANT_ID"


def registration() -> tuple[str, str, str]:
    """The app's id, its secret and the tenant's id: all three, or none."""
    missing = [name for name in NAMES if not env.text(name)]
    if len(missing) == len(NAMES):
        return "", "", ""
    if missing:
        raise ImproperlyConfigured(f"Microsoft Teams also needs {' and '.join(missing)}.")
    return _identifier(APP_ID), env.text(APP_SECRET), _identifier(TENANT_ID)


def _identifier(name: str) -> str:
    try:
        return str(UUID(env.text(name)))
    except ValueError:
        raise ImproperlyConfigured(f"{name} must be an id such as 6f1c0d52-8a3e-4b7f-9c21-0e5d7a94b3c8.") from None
