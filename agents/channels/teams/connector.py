"""Calls to Microsoft's Bot Connector from ordinary threads. Each failure becomes an `Outage` or a `Rejected`."""

import asyncio
import threading
from collections.abc import Callable, Coroutine
from functools import cached_property
from typing import Any, TypeVar

import httpx
import msal
import requests
from django.conf import settings
from django.utils.translation import gettext as _
from microsoft_teams.api.auth.cloud_environment import CloudEnvironment
from microsoft_teams.api.clients.conversation import ConversationClient
from microsoft_teams.common import Client, ClientOptions

from agents.channels.messaging.platforms import Outage, Rejected

TIMEOUT_SECONDS = 10
# Beside 5xx. Microsoft asks for 412 to be repeated, and a 401 passes once the bot's registration is mended.
PASSING_STATUSES = {401, 408, 412, 429}

T = TypeVar("T")


class NotFound(Rejected):
    pass


class Connector:
    def __init__(self, cloud: CloudEnvironment) -> None:
        self._cloud = cloud
        self._http = Client(ClientOptions(timeout=TIMEOUT_SECONDS))
        # The SDK is asynchronous, and its connections stay open only within one event loop.
        self._loop = asyncio.new_event_loop()
        threading.Thread(target=self._loop.run_forever, name="teams", daemon=True).start()

    @cached_property
    def _login(self) -> msal.ConfidentialClientApplication:
        """The SDK signs in through MSAL too, but with no time limit."""
        return msal.ConfidentialClientApplication(
            settings.TEAMS_APP_ID,
            settings.TEAMS_APP_SECRET,
            authority=f"{self._cloud.login_endpoint}/{settings.TEAMS_TENANT_ID}",
            instance_discovery=False,
            timeout=TIMEOUT_SECONDS,
        )

    def token(self) -> str:
        """MSAL keeps it until shortly before it expires."""
        try:
            result = self._login.acquire_token_for_client([self._cloud.bot_scope])
        except (requests.RequestException, msal.exceptions.MsalError):
            raise Outage(_("Microsoft’s sign-in service cannot be reached.")) from None
        except ValueError:
            raise Outage(_("Microsoft’s sign-in service does not know the tenant id, or is down.")) from None
        if "access_token" not in result:
            reason = result.get("error_description", "").partition(".")[0] or result.get("error")
            raise Outage(_("Microsoft refused the app’s id or secret (%s).") % reason)
        return result["access_token"]

    def call(self, service_url: str, request: Callable[[ConversationClient], Coroutine[Any, Any, T]]) -> T:
        """The bot's token goes to `service_url`, so that must come from a verified request."""
        http = self._http.clone(ClientOptions(token=self.token()), share_http=True)
        try:
            return asyncio.run_coroutine_threadsafe(request(ConversationClient(service_url, http)), self._loop).result()
        except httpx.HTTPStatusError as error:
            status, pause = error.response.status_code, error.response.headers.get("Retry-After", "")
            cause = _("Teams answered with status %d.") % status
            if status >= 500 or status in PASSING_STATUSES:
                raise Outage(cause, int(pause) if pause.isdecimal() else 0) from None
            raise (NotFound if status == 404 else Rejected)(cause) from None
        except httpx.RequestError as error:
            raise Outage(_("Teams cannot be reached (%s).") % type(error).__name__) from None
