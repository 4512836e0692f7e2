from celery import shared_task
from django.conf import settings

from hrassist.language_model import in_use


@shared_task
def find_dialect() -> None:
    """At start-up, and until the server that the environment names has answered once."""
    if settings.MODEL and settings.MODEL_TOOLS == "auto" and (server := in_use.server()) and server.dialect is None:
        from hrassist.language_model import checking

        checking.find_dialect(server)
