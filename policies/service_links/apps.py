from django.apps import AppConfig


class ServiceLinksConfig(AppConfig):
    name = "policies.service_links"
    # The label names the app's tables and migrations.
    # The name of its tables, audit events and agent in stored data.
    label = "errands"
