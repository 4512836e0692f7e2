from django.apps import AppConfig
from django.conf import settings
from django.core.checks import register

from hrassist.config import checks, logs, storage


class HrAssistConfig(AppConfig):
    name = "hrassist"

    def ready(self) -> None:
        from hrassist import celery  # noqa: F401

        register(checks.agents_package_is_ours)
        storage.check()
        if settings.LOG_FORMAT == "json":
            logs.capture_the_rest()
