"""Verifies what Teams sends, finds out who sent it, and writes to their personal chat."""

import asyncio
import html
import re
import warnings
from functools import cache
from typing import Any
from urllib.parse import quote

import jwt
from django.conf import settings
from django.http import HttpRequest, HttpResponse
from django.utils.translation import gettext as _
from microsoft_teams.api.activities.message.message import MessageActivity, MessageActivityInput
from microsoft_teams.api.activities.typing import TypingActivityInput
from microsoft_teams.api.auth.cloud_environment import PUBLIC, CloudEnvironment
from microsoft_teams.api.clients.conversation import CreateConversationParams
from microsoft_teams.api.models import Account, ActivityBase, TeamsChannelAccount
from pydantic import ValidationError

from agents.channels.messaging import queue
from agents.channels.messaging.platforms import Adapter, Address, Incoming, Person
from agents.channels.messaging.reply import Reply
from agents.channels.teams import cards
from agents.channels.teams.connector import Connector, NotFound

# The import warns about a preview feature that is not used here.
with warnings.catch_warnings(action="ignore"):
    from microsoft_teams.apps.auth import TokenValidator

MARKUP = re.compile(r"</?at\b[^<>]*>|<quoted [^<>]*>")
# With its semicolon, unlike `html.unescape`, which would also change "pay&notice".
CHARACTER_REFERENCE = re.compile(r"&#?\w+;")


class TeamsAdapter(Adapter):
    def __init__(self, cloud: CloudEnvironment) -> None:
        self._validator = TokenValidator.for_service(settings.TEAMS_APP_ID, cloud=cloud)
        self._connector = Connector(cloud)

    def handle(self, request: HttpRequest) -> HttpResponse:
        try:
            activity = self._verified(request)
        except jwt.PyJWKClientConnectionError:
            return HttpResponse(status=503)
        if activity is None:
            return HttpResponse(status=401)
        try:
            incoming = _incoming(activity, request.body)
        except ValidationError:
            return HttpResponse(status=400)
        if incoming:
            queue.receive("teams", incoming)
        return HttpResponse()

    def _verified(self, request: HttpRequest) -> ActivityBase | None:
        scheme, __, token = request.headers.get("Authorization", "").partition(" ")
        if scheme != "Bearer":
            return None
        try:
            activity = ActivityBase.model_validate_json(request.body)
            claims = asyncio.run(self._validator.validate_token(token, activity.service_url))
        except jwt.PyJWKClientConnectionError:
            raise
        except (jwt.PyJWTError, ValidationError):
            return None
        # The SDK checks the expiry and the service URL only if they are there.
        is_complete = "exp" in claims and activity.service_url
        # A bot's other channels, such as Web Chat, have valid tokens too, but their users name themselves.
        is_teams = activity.channel_id == "msteams"
        tenants = {activity.conversation.tenant_id, activity.tenant and activity.tenant.id} - {None}
        return activity if is_complete and is_teams and tenants == {settings.TEAMS_TENANT_ID} else None

    def look_up(self, person_id: str, address: Address) -> Person | None:
        url, chat = address["service_url"], _in_path(address["chat"])
        try:
            member = self._connector.call(url, lambda api: api.get_member_by_id(chat, _in_path(person_id)))
        except NotFound:
            return None
        if not _is_full_member(member):
            return None
        if not address["is_personal"]:
            params = CreateConversationParams(members=[Account(id=person_id)], tenant_id=settings.TEAMS_TENANT_ID)
            personal = self._connector.call(url, lambda api: api.create(params))
            address = {"service_url": url, "chat": personal.id, "is_personal": True}
        return Person(person_id, member.email or member.user_principal_name or "", address)

    def show_working(self, address: Address) -> str:
        self.send(address, TypingActivityInput(), "")
        return ""

    def render(self, reply: Reply) -> list[Any]:
        return [MessageActivityInput.model_validate(message) for message in cards.messages(reply)]

    def send(self, address: Address, message: Any, replacing: str) -> None:
        assert address["is_personal"]
        chat = _in_path(address["chat"])
        self._connector.call(address["service_url"], lambda api: api.create_activity(chat, message))

    def check(self) -> str:
        self._connector.token()
        return _("Tenant %s") % settings.TEAMS_TENANT_ID


@cache
def adapter() -> TeamsAdapter:
    return TeamsAdapter(PUBLIC)


def _incoming(activity: ActivityBase, body: bytes) -> Incoming | None:
    """None for what needs no answer, such as a reaction, or talk in a channel that does not name the assistant."""
    chat = activity.conversation
    is_personal = chat.conversation_type == "personal" and not chat.is_group
    address = {"service_url": activity.service_url, "chat": chat.id, "is_personal": is_personal}
    origin = f"{chat.id} {activity.id}", activity.from_.id, address
    if activity.type == "installationUpdate" and getattr(activity, "action", "") == "add" and is_personal:
        return Incoming(*origin)
    if activity.type != "message":
        return None
    message = MessageActivity.model_validate_json(body)
    if message.value:
        token, values = cards.read_press(message.value)
        return Incoming(*origin, button=token, values=values)
    mention = message.get_account_mention(message.recipient.id)
    if not (is_personal or mention):
        return None
    text = MARKUP.sub("", message.text.replace(mention.text, "") if mention and mention.text else message.text)
    text = CHARACTER_REFERENCE.sub(lambda found: html.unescape(found[0]), text)
    return Incoming(*origin, text=text.replace("\N{NO-BREAK SPACE}", " ").strip())


def _is_full_member(member: TeamsChannelAccount) -> bool:
    # A guest has the company's tenant id, and can have the role "user". The sign-in name gives them away.
    name = member.user_principal_name or ""
    is_guest = not name or "#EXT#" in name.upper() or (member.user_role or "").lower() in ("guest", "anonymous")
    return member.tenant_id == settings.TEAMS_TENANT_ID and not is_guest


def _in_path(identifier: str) -> str:
    return quote(identifier, safe=":@")
