from django.apps import AppConfig
from django.db.models.signals import post_migrate, pre_migrate


class ReviewConfig(AppConfig):
    name = "agents.oversight.review"

    def ready(self) -> None:
        from agents.oversight.review import word_index  # It needs the models.

        pre_migrate.connect(word_index.drop_triggers, sender=self)
        post_migrate.connect(word_index.install, sender=self)
