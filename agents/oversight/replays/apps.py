from django.apps import AppConfig


class ReplaysConfig(AppConfig):
    name = "agents.oversight.replays"
    # The label names the app's tables and migrations.
    label = "regression"
