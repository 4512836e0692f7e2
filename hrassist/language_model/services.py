"""Connecting a model. An administrator tests and saves it; only HR lets questions go to a new address."""

from dataclasses import asdict

from django.conf import settings
from django.core.exceptions import PermissionDenied
from django.db import IntegrityError, transaction
from django.utils.translation import gettext as _

from hrassist.accounts.models import Role, User
from hrassist.errors import Refusal
from hrassist.language_model import addresses
from hrassist.language_model.models import Connection
from hrassist.ml.llm.servers import Provider, Server
from hrassist.system.audit import services as audit
from hrassist.system.encryption import Unreadable

Status = Connection.Status


def may_connect(user: User) -> bool:
    return Role.ADMINISTRATOR in user.roles


def may_manage(user: User) -> bool:
    return user.is_hr or may_connect(user)


def is_new_address(connection: Connection) -> bool:
    return not Connection.objects.filter(status=Status.ACTIVE, address=connection.address).exists()


def server_at(provider: str, typed_address: str, key: str) -> Server:
    """Without a key, the one that is stored for this very address is used."""
    address = addresses.checked(provider, typed_address)
    if not key and (stored := Connection.objects.filter(address=address).order_by("-pk").first()):
        key = "" if isinstance(stored.key, Unreadable) else stored.key
    if not key and provider != Provider.OWN:
        raise Refusal(_("Paste the key that the provider gave you."))
    if not (key.isascii() and key.isprintable()) or " " in key:
        raise Refusal(_("The key holds characters that no key has. Copy it again."))
    return Server(provider, address, key=key)


def save(tested: Server, *, actor: User) -> Connection:
    """Keep a server that has passed its test, in place of one that was waiting. It answers nobody yet."""
    if not may_connect(actor):
        raise PermissionDenied
    refuse_if_overruled()
    try:
        with transaction.atomic():
            for earlier in Connection.objects.filter(status=Status.WAITING):
                remove(earlier, actor=actor)
            connection = Connection.objects.create(
                provider=tested.provider,
                address=tested.address,
                model=tested.model,
                key=tested.key or "",
                dialect=asdict(tested.dialect or tested.usual_dialect),
            )
            audit.record("model.saved", actor=actor, subject=connection)
    except IntegrityError:
        raise Refusal(_("Someone else saved a model at the same moment. Look at theirs first.")) from None
    return connection


@transaction.atomic
def switch_to(connection: Connection, *, actor: User) -> None:
    if not may_manage(actor):
        raise PermissionDenied
    refuse_if_overruled()
    rows = {row.status: row for row in Connection.objects.select_for_update()}
    if rows.get(Status.WAITING) != connection:
        raise Refusal(_("This model is no longer waiting."))
    if is_new_address(connection):
        if not actor.is_hr:
            raise Refusal(_("Someone with the HR role must confirm a new address, since employees’ data goes there."))
        audit.record("model.address_confirmed", actor=actor, subject=connection, address=connection.address)
    if active := rows.get(Status.ACTIVE):
        remove(active, actor=actor)
    Connection.objects.filter(pk=connection.pk).update(status=Status.ACTIVE)
    audit.record("model.switched", actor=actor, subject=connection)


@transaction.atomic
def remove(connection: Connection, *, actor: User | None) -> None:
    """Its key goes with it. An `actor` of None is a restore."""
    if actor and not may_manage(actor):
        raise PermissionDenied
    audit.record("model.removed", actor=actor, subject=connection)
    Connection.objects.filter(pk=connection.pk).delete()


def refuse_if_overruled() -> None:
    if settings.MODEL:
        raise Refusal(_("HRASSIST_MODEL is set, and environment variables win. Unset it to choose a model here."))
