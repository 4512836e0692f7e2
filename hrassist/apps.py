from django.apps import AppConfig
from django.core.checks import register

from hrassist import checks


class HrAssistConfig(AppConfig):
    name = "hrassist"

    def ready(self) -> None:
        from hrassist import celery  # noqa: F401

        register(checks.agents_package_is_ours)
