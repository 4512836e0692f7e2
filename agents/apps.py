from importlib import import_module
from pkgutil import iter_modules

from django.apps import AppConfig
from django.utils.module_loading import autodiscover_modules


class AgentsConfig(AppConfig):
    name = "agents"

    def ready(self) -> None:
        # The loop finds its Celery tasks by name, and features through `agents.core.hooks`.
        import_module("agents.tasks")
        prefill = import_module("agents.reasoners.builtin.prefill")
        for module in iter_modules(prefill.__path__):
            import_module(f"{prefill.__name__}.{module.name}")
        autodiscover_modules("loop_hooks")
