from typing import Any
from urllib.parse import urlsplit

from django.conf import settings
from django.core.checks import CheckMessage, Error, Warning

THIS_MACHINE = ("localhost", "127.0.0.1", "::1")


def settings_agree(**kwargs: Any) -> list[CheckMessage]:
    user, password = settings.EMAIL_HOST_USER, settings.EMAIL_HOST_PASSWORD
    found: list[CheckMessage] = []
    if not settings.EMAIL_HOST:
        if user or password or settings.DEFAULT_FROM_EMAIL:
            hint = "Set it, or unset the other HRASSIST_MAIL_ variables."
            found.append(Warning("HRASSIST_MAIL_HOST is unset, so no email is sent.", hint, id="mail.W001"))
        return found
    if not settings.DEFAULT_FROM_EMAIL:
        hint = "Set HRASSIST_MAIL_FROM to an address that the mail server may send from."
        found.append(Error("Email has no sender.", hint, id="mail.E001"))
    oauth = [settings.MAIL_OAUTH_TOKEN_URL, settings.MAIL_OAUTH_CLIENT_ID, settings.MAIL_OAUTH_CLIENT_SECRET]
    if any(oauth):
        address = urlsplit(settings.MAIL_OAUTH_TOKEN_URL)
        if not all([*oauth, user]) or password or (address.scheme != "https" and address.hostname not in THIS_MACHINE):
            hint = "Set HRASSIST_MAIL_USER, an https token address, the client's id and its secret, and no password."
            found.append(Error("The HRASSIST_MAIL_OAUTH_ variables cannot sign in.", hint, id="mail.E004"))
    elif bool(user) != bool(password) or not (user + password).isascii():
        hint = "Set both or neither, in ASCII characters."
        found.append(Error("HRASSIST_MAIL_USER and HRASSIST_MAIL_PASSWORD cannot sign in.", hint, id="mail.E002"))
    is_encrypted = settings.EMAIL_USE_TLS or settings.EMAIL_USE_SSL
    if (password or any(oauth)) and not is_encrypted and settings.EMAIL_HOST not in THIS_MACHINE:
        hint = "Set HRASSIST_MAIL_TLS to starttls or tls."
        found.append(Error("The mail password or token would cross the network unencrypted.", hint, id="mail.E003"))
    if not settings.PUBLIC_URL:
        hint = "Set HRASSIST_PUBLIC_URL to the address that people open."
        found.append(Warning("Links in email may open only on this machine.", hint, id="mail.W002"))
    return found
