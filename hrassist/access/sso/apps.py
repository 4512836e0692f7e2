from django.apps import AppConfig
from django.core.checks import register

from hrassist.access.sso import checks


class SsoConfig(AppConfig):
    name = "hrassist.access.sso"

    def ready(self) -> None:
        register(checks.settings_agree)
