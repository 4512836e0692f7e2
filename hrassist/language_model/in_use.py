"""Which model answers: the one in the environment, or else the one that was switched on in the admin."""

from dataclasses import asdict, replace

from django.conf import settings

from hrassist.errors import Refusal
from hrassist.language_model import addresses
from hrassist.language_model.models import Connection, EnvironmentServer
from hrassist.ml.llm import servers
from hrassist.ml.llm.dialects import Dialect
from hrassist.ml.llm.servers import Server
from hrassist.system.encryption import Unreadable


def server() -> Server | None:
    if not settings.MODEL:
        active = Connection.objects.filter(status=Connection.Status.ACTIVE).first()
        return server_of(active) if active else None
    named = servers.from_environment()
    known = EnvironmentServer.objects.filter(pk=named.identity).first()
    return replace(named, dialect=Dialect(**known.dialect)) if known else named


def server_of(connection: Connection) -> Server:
    dialect, identity = Dialect(**connection.dialect), f"{connection.pk}-{connection.created_at.timestamp():.0f}"
    problem = _problem(connection)
    key = "" if problem else connection.key
    return Server(connection.provider, connection.address, connection.model, key, dialect, identity, problem)


def remember(checked: Server) -> None:
    """Store the dialect that a check of the model in use has found."""
    dialect = asdict(checked.dialect or checked.usual_dialect)
    if checked.key is None:
        EnvironmentServer.objects.update_or_create(pk=checked.identity, defaults={"dialect": dialect})
    else:
        Connection.objects.filter(address=checked.address, model=checked.model).update(dialect=dialect)


def _problem(connection: Connection) -> str:
    if isinstance(connection.key, Unreadable):
        return "The model's key was stored under another secret key. Connect the model again."
    try:
        addresses.checked(connection.provider, connection.address)
    except Refusal:
        return "The model server's host is no longer in HRASSIST_MODEL_HOSTS."
    return ""
