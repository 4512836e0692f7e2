from django.apps import AppConfig
from django.core.checks import register

from agents.channels.messaging import platforms


class MessagingConfig(AppConfig):
    name = "agents.channels.messaging"

    def ready(self) -> None:
        register(platforms.extras_are_installed)
