"""Download a published calendar. The link is a secret, so no message here holds more than its host."""

import http.client
import re
import ssl
import time
import urllib.error
import urllib.request
from typing import Any
from urllib.parse import urljoin

from django.conf import settings
from django.utils.http import is_same_domain

from hrassist.errors import Refusal
from hrassist.schedule.calendars.models import MAX_LINK_CHARACTERS
from hrassist.schedule.calendars.reading import MAX_BYTES

MAX_REDIRECTS = 4
SILENCE_SECONDS = 10.0
TOTAL_SECONDS = 30.0
# Narrower than a URL may be, so that no parser can see another host in it than we do.
_LINK = re.compile(r"(?:https|webcals?)://([a-z0-9.-]+)(:\d{1,5})?(/[!-~]*)", re.IGNORECASE | re.ASCII)


class _NoRedirects(urllib.request.HTTPRedirectHandler):
    def redirect_request(self, *args: Any, **kwargs: Any) -> None:
        return None


def checked(link: str) -> str:
    """The link as https, if its host is allowed."""
    if not settings.CALENDAR_HOSTS:
        raise Refusal("Calendar links are switched off here; upload an .ics file instead.")
    link = link.strip().replace(" ", "%20")
    if len(link) > MAX_LINK_CHARACTERS or not (match := _LINK.fullmatch(link)):
        raise Refusal("That is not a calendar link; copy the whole address, which starts with https:// or webcal://.")
    host = match[1].lower()
    if not any(is_same_domain(host, allowed) for allowed in settings.CALENDAR_HOSTS):
        raise Refusal(f"Your administrator has not allowed calendars from {host[:100]}.")
    return f"https://{host}{match[2] or ''}{match[3]}"


def download(link: str) -> bytes:
    """At most one byte more than a calendar may have. Every redirect is checked like the link itself."""
    link = checked(link)
    host = link.split("/")[2]
    deadline = time.monotonic() + TOTAL_SECONDS
    opener = urllib.request.build_opener(_NoRedirects)
    opener.addheaders = [("User-Agent", "HR Assist"), ("Accept", "text/calendar, */*")]
    for _ in range(MAX_REDIRECTS + 1):
        try:
            with opener.open(link, timeout=SILENCE_SECONDS) as response:
                return _body(response, deadline)
        except urllib.error.HTTPError as error:
            error.close()
            link = _redirected(link, error, host)
        except (OSError, ValueError, OverflowError, http.client.HTTPException) as error:
            cause = getattr(error, "reason", error)
            if isinstance(cause, TimeoutError):
                raise Refusal(f"{host} took too long to send the calendar.") from None
            if isinstance(cause, ssl.SSLCertVerificationError):
                raise Refusal(f"{host} has a certificate that this server does not trust.") from None
            raise Refusal(f"{host} could not be reached.") from None
    raise Refusal(f"{host} redirected the link more than {MAX_REDIRECTS} times.")


def _redirected(link: str, reply: urllib.error.HTTPError, host: str) -> str:
    if reply.code in (401, 403, 404, 410):
        raise Refusal(f"{host} has no published calendar at this link ({reply.code}); publish it again.") from None
    if reply.code not in (301, 302, 303, 307, 308) or "Location" not in reply.headers:
        raise Refusal(f"{host} answered with error {reply.code}.") from None
    try:
        return checked(urljoin(link, reply.headers["Location"]))
    except (Refusal, ValueError):
        raise Refusal(f"{host} redirected the link to an address that your administrator has not allowed.") from None


def _body(response: http.client.HTTPResponse, deadline: float) -> bytes:
    data = bytearray()
    while len(data) <= MAX_BYTES and (chunk := response.read1(65536)):
        if time.monotonic() > deadline:
            raise TimeoutError
        data += chunk
    return bytes(data[: MAX_BYTES + 1])
