from django.apps import AppConfig
from django.core.checks import register

from hrassist.system.mail import checks


class MailConfig(AppConfig):
    name = "hrassist.system.mail"

    def ready(self) -> None:
        register(checks.settings_agree)
