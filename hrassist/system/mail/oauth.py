"""Signing in to the mail server with an application's token (XOAUTH2), as Microsoft 365 requires."""

import smtplib
from typing import Any

from authlib.common.errors import AuthlibBaseError
from authlib.integrations.requests_client import OAuth2Session
from django.conf import settings
from django.core.mail.backends.smtp import EmailBackend
from requests import RequestException


class NoToken(OSError):
    """Its message is a sentence for the operator."""


class TokenBackend(EmailBackend):
    """Gets a new token for each connection, which lasts for one round of sending."""

    def __init__(self) -> None:
        super().__init__(password="")

    def open(self) -> bool | None:
        if self.connection:
            return False
        secret = f"user={self.username}\x01auth=Bearer {_token()}\x01\x01"
        super().open()
        server: Any = self.connection
        try:
            server.ehlo()
            if "XOAUTH2" not in server.esmtp_features.get("auth", "").upper():
                raise smtplib.SMTPNotSupportedError
            # A challenge after the token describes a refusal, and must be answered with an empty line.
            server.auth("XOAUTH2", lambda challenge=None: secret if challenge is None else "")
        except BaseException:
            server.close()
            self.connection = None
            raise
        return True


def _token() -> str:
    with OAuth2Session(
        settings.MAIL_OAUTH_CLIENT_ID,
        settings.MAIL_OAUTH_CLIENT_SECRET,
        scope=settings.MAIL_OAUTH_SCOPE,
        token_endpoint_auth_method="client_secret_post",
        default_timeout=settings.EMAIL_TIMEOUT,
    ) as session:
        try:
            reply = session.fetch_token(settings.MAIL_OAUTH_TOKEN_URL, grant_type="client_credentials")
            return str(reply["access_token"])
        except AuthlibBaseError:
            raise NoToken(
                "HRASSIST_MAIL_OAUTH_CLIENT_ID, its secret or its scope was refused; the secret may have expired."
            ) from None
        except (RequestException, ValueError, KeyError, TypeError):
            raise NoToken("HRASSIST_MAIL_OAUTH_TOKEN_URL gave no token.") from None
