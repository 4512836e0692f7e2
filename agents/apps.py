from importlib import import_module

from django.apps import AppConfig
from django.utils.module_loading import autodiscover_modules


class AgentsConfig(AppConfig):
    name = "agents"

    def ready(self) -> None:
        # The loop finds its Celery tasks by name, and features through `agents.core.hooks`.
        import_module("agents.tasks")
        autodiscover_modules("loop_hooks")
