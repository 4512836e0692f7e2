from typing import Any

from django.apps import AppConfig, apps
from django.conf import settings
from django.core import checks


class PrivacyConfig(AppConfig):
    name = "hrassist.access.privacy"

    def ready(self) -> None:
        checks.register(added_tables_are_declared)


def added_tables_are_declared(**kwargs: Any) -> list[checks.CheckMessage]:
    """The tests hold HR Assist's own tables to this, but never see those of `HRASSIST_APPS`."""
    added = [app for app in apps.get_app_configs() if app.name in settings.ADDED_APPS]
    if not added:
        return []
    from hrassist.access.privacy import register

    declared = [model for each in register.holdings() for model in (each.model, *each.parts)] + register.impersonal()
    return [
        checks.Warning(
            f"Export and erasure leave out the table {model._meta.label}.",
            hint=f"List it under HOLDINGS or IMPERSONAL in {app.name}.personal_data.",
            id="privacy.W001",
        )
        for app in added
        for model in app.get_models()
        if model not in declared and not model._meta.proxy
    ]
