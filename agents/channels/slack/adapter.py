"""Takes Slack's events and presses, by HTTP or Socket Mode, and calls its Web API."""

import html
import logging
import re
import ssl
import uuid
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from datetime import timedelta
from functools import cache, cached_property
from http.client import HTTPException
from typing import Any

from django.conf import settings
from django.db.models.functions import Now
from django.http import HttpRequest, HttpResponse
from django.utils.translation import gettext as _
from slack_bolt import App, BoltContext, BoltRequest, BoltResponse
from slack_bolt.adapter.django import SlackRequestHandler
from slack_bolt.adapter.socket_mode import SocketModeHandler
from slack_bolt.authorization import AuthorizeResult
from slack_sdk import WebClient
from slack_sdk.errors import SlackApiError
from slack_sdk.signature import SignatureVerifier

from agents.channels.messaging import queue
from agents.channels.messaging.platforms import Adapter, Address, Incoming, Outage, Person, Rejected
from agents.channels.messaging.reply import Reply
from agents.channels.slack import blocks
from agents.channels.slack.blocks import Json
from hrassist.models import Lease
from hrassist.system.running import database, leases

TIMEOUT_SECONDS = 10
# Held while some process has a Socket Mode connection, so that the admin page can tell.
SOCKET_LEASE, SOCKET_LEASE_LENGTH = "slack-socket", timedelta(seconds=70)
# Any other error is retried, since Slack or an administrator may mend it.
FINAL_ERRORS = re.compile(r"invalid_(blocks|arguments)|_too_long|_not_found|cant_update|cannot_dm|user_|edit_window")
NOT_A_MEMBER = ("deleted", "is_bot", "is_restricted", "is_ultra_restricted", "is_stranger", "is_invited_user")
# A mention or a link, and its label: <@U024BE7LH>, <https://example.com|example.com>.
MARKUP = re.compile(r"<([^<>|]*)(?:\|([^<>]*))?>")
MAX_MENTIONS = 4

# Bolt's warnings are about its own options, or quote what was sent.
bolt_logger = logging.getLogger("slack_bolt")
bolt_logger.setLevel(logging.ERROR)


def current() -> "Slack":
    return _made(
        settings.SLACK_BOT_TOKEN, settings.SLACK_SIGNING_SECRET, settings.SLACK_APP_TOKEN, settings.SLACK_API_URL
    )


class Slack(Adapter):
    def __init__(self, bot_token: str, signing_secret: str, app_token: str, api_url: str) -> None:
        self._signing_secret, self._app_token, self._holder = signing_secret, app_token, uuid.uuid4()
        # The queue does the retrying.
        self._client = WebClient(bot_token, api_url, TIMEOUT_SECONDS, ssl.create_default_context(), retry_handlers=[])
        self._app = App(
            name="HR Assist",
            logger=bolt_logger,
            client=self._client,
            signing_secret=signing_secret,
            before_authorize=self._refuse_foreign,
            authorize=lambda: AuthorizeResult.from_auth_test_response(
                auth_test_response=self._bot, bot_token=bot_token
            ),
            # An event is acknowledged only once it is stored.
            process_before_response=True,
        )
        self._app.event("message")(_on_message)
        self._app.event("app_mention")(_on_message)
        self._app.action(re.compile(""))(_on_action)
        self._requests = SlackRequestHandler(self._app)

    @cached_property
    def _bot(self) -> Any:
        """The workspace and the bot user to which the token belongs."""
        with _calling():
            return self._client.auth_test()

    @cached_property
    def socket(self) -> SocketModeHandler:
        return SocketModeHandler(self._app, self._app_token)

    def handle(self, request: HttpRequest) -> HttpResponse:
        # Bolt would parse the body first, and take an empty secret for a real one.
        secret = self._signing_secret
        if not (secret and SignatureVerifier(secret).is_valid_request(request.body, dict(request.headers))):
            return HttpResponse(status=401)
        return self._requests.handle(request)

    def _refuse_foreign(self, body: Json, context: BoltContext, next: Callable[[], None]) -> BoltResponse | None:
        if body.get("type") == "url_verification" or context.team_id == self._bot["team_id"]:
            next()
            return None
        return BoltResponse(status=401)

    def keep_connected(self) -> None:
        # Asking now spares the first event the wait.
        if self._bot and self._app_token:
            with _calling():
                self.socket.client.connect_to_new_endpoint()
            if self.socket.client.is_connected():
                leases.hold(SOCKET_LEASE, self._holder, SOCKET_LEASE_LENGTH)

    def check(self) -> str:
        with _calling():
            workspace = self._client.auth_test()["team"]
        if not self._app_token:
            if not self._signing_secret:
                raise Rejected(_("Set SLACK_APP_TOKEN for Socket Mode, or SLACK_SIGNING_SECRET for events."))
            return _("%s, by events") % workspace
        if not Lease.objects.filter(name=SOCKET_LEASE, until__gt=Now()).exists():
            raise Outage(_("No Socket Mode connection is open. Check SLACK_APP_TOKEN, and that a worker is running."))
        return _("%s, by Socket Mode") % workspace

    def look_up(self, person_id: str, address: Address) -> Person | None:
        return self._member(self._client.users_info, user=person_id)

    def find(self, email: str) -> Person | None:
        return self._member(self._client.users_lookupByEmail, email=email)

    def _member(self, method: Callable[..., Any], **arguments: str) -> Person | None:
        try:
            with _calling():
                user = method(**arguments)["user"]
        except Rejected:
            return None
        workspaces = [user.get("team_id"), *user.get("enterprise_user", {}).get("teams", ())]
        if self._bot["team_id"] not in workspaces or any(map(user.get, NOT_A_MEMBER)):
            return None
        email = user["profile"].get("email") if user.get("is_email_confirmed", True) else ""
        # Posting to a person's id opens their direct messages.
        return Person(user["id"], email or "", {"channel": user["id"]})

    def plain_text(self, text: str) -> str:
        names = {f"@{self._bot['user_id']}": ""}
        mentioned = dict.fromkeys(target for target, _label in MARKUP.findall(text) if target.startswith("@"))
        for target in [target for target in mentioned if target not in names][:MAX_MENTIONS]:
            with suppress(Rejected), _calling():
                names[target] = self._client.users_info(user=target[1:])["user"]["profile"].get("real_name", target)
        return html.unescape(MARKUP.sub(lambda match: names.get(match[1], match[2] or match[1]), text)).strip()

    def show_working(self, address: Address) -> str:
        with _calling():
            posted = self._client.chat_postMessage(channel=address["channel"], text=_("Working on it…"))
        return f"{posted['channel']} {posted['ts']}"

    def render(self, reply: Reply) -> list[Json]:
        return blocks.messages(reply)

    def send(self, address: Address, message: Json, replacing: str) -> None:
        if replacing:
            # If the sign was deleted or can no longer be edited, the answer is a new message.
            with suppress(Rejected), _calling():
                channel, ts = replacing.split()
                self._client.chat_update(channel=channel, ts=ts, **message)
                return
        with _calling():
            self._client.chat_postMessage(**address, **message, unfurl_links=False, unfurl_media=False)


_made = cache(Slack)


def _on_message(event: Json, request: BoltRequest) -> None:
    is_for_us = event["type"] == "app_mention" or event.get("channel_type") == "im"
    # Other subtypes are edits, deletions and the like.
    is_written = event.get("subtype") in (None, "file_share", "thread_broadcast") and "bot_id" not in event
    if is_for_us and is_written:
        _receive(request, Incoming(f"{event['channel']} {event['ts']}", event["user"], text=event.get("text", "")))


def _on_action(ack: Callable[[], None], body: Json, action: Json, request: BoltRequest) -> None:
    # Slack also reports each change to a form's input.
    if action["type"] == "button":
        person_id, values = body["user"]["id"], blocks.values_in(body.get("state", {}))
        event_id = f"{person_id} {action['action_ts']}"
        _receive(request, Incoming(event_id, person_id, button=action.get("value", "none"), values=values))
    ack()


def _receive(request: BoltRequest, incoming: Incoming) -> None:
    try:
        queue.receive("slack", incoming)
    finally:
        if request.mode == "socket_mode":
            database.release()


@contextmanager
def _calling() -> Iterator[None]:
    """Turns the SDK's errors, whose texts can quote a message, into the queue's."""
    try:
        yield
    except SlackApiError as error:
        response = error.response
        data = response.data if isinstance(response.data, dict) else {}
        code = str(data.get("error", "")) if response.status_code < 500 else ""
        cause = _("Slack answered “%s”.") % (code if code.isidentifier() else response.status_code)
        if FINAL_ERRORS.search(code):
            raise Rejected(cause) from None
        headers = {name.lower(): value for name, value in response.headers.items()}
        raise Outage(cause, float(headers.get("retry-after", 0))) from None
    except (OSError, HTTPException) as error:
        raise Outage(_("Slack did not answer (%s).") % type(error).__name__) from None
