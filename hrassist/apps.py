from django.apps import AppConfig


class HrAssistConfig(AppConfig):
    name = "hrassist"

    def ready(self) -> None:
        from hrassist import celery  # noqa: F401
