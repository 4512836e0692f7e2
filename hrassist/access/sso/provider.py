"""The exchange with the OpenID Connect provider. Authlib checks the ID token."""

import logging
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from authlib.common.errors import AuthlibBaseError
from authlib.integrations.django_client import OAuth
from django.conf import settings
from django.urls import reverse
from django.utils.translation import gettext as _
from joserfc.errors import JoseError
from requests import RequestException

from hrassist.access.sso.checks import ENTRA, GOOGLE
from hrassist.errors import Refusal
from hrassist.system.mail.outbox import absolute

logger = logging.getLogger(__name__)

TIMEOUT_SECONDS = 10
CLOCK_SKEW_SECONDS = 60


class Unreachable(Refusal):
    """The provider is down, or is not where the settings say."""


def begin() -> dict[str, str]:
    """The `url` to send the browser to, and the `state`, `nonce` and `code_verifier` to keep for its return."""
    with _explained():
        return dict(_client().create_authorization_url(absolute(reverse("sso-return"))))


def finish(code: str, begun: dict[str, str]) -> dict[str, Any]:
    """The checked claims of whoever signed in."""
    issuer, client = settings.OIDC_ISSUER, _client()
    # Google also writes its issuer without the scheme.
    issuers = [issuer, GOOGLE.removeprefix("https://")] if issuer == GOOGLE else [issuer]
    with _explained():
        token = client.fetch_access_token(
            absolute(reverse("sso-return")), code=code, code_verifier=begun["code_verifier"]
        )
        claims = client.parse_id_token(token, begun["nonce"], {"iss": {"values": issuers}}, leeway=CLOCK_SKEW_SECONDS)
        if claims is None:
            raise ValueError("The reply has no ID token.")
        needed = ["email", "email_verified"] if settings.OIDC_CLAIM == "email" else [settings.OIDC_CLAIM]
        lacks = any(name not in claims for name in needed)
        # Okta leaves claims out of the ID token in this flow. Entra's user info adds nothing.
        if lacks and "userinfo_endpoint" in client.server_metadata and not ENTRA.match(issuer):
            more = client.userinfo(token={**token, "userinfo": claims})
            # Taken together, so that "verified" cannot come to describe another address.
            return {**claims, **{name: more.get(name) for name in needed if needed[0] in more}}
        return dict(claims)


def _client() -> Any:
    """A new one each time, so that keys that the provider has withdrawn are never trusted from a cache."""
    return OAuth().register(
        "company",
        client_id=settings.OIDC_CLIENT_ID,
        client_secret=settings.OIDC_CLIENT_SECRET,
        issuer=settings.OIDC_ISSUER,
        server_metadata_url=settings.OIDC_ISSUER.rstrip("/") + "/.well-known/openid-configuration",
        client_kwargs={
            "scope": "openid email profile",
            "code_challenge_method": "S256",
            "default_timeout": TIMEOUT_SECONDS,
        },
    )


@contextmanager
def _explained() -> Iterator[None]:
    try:
        yield
    except RequestException as error:
        logger.warning("The single sign-on provider did not answer: %r", error)
        raise Unreachable(_("Your company’s sign-in service cannot be reached. Try again in a few minutes.")) from None
    # Authlib lets the built-in errors through when a reply has the wrong shape.
    except (AuthlibBaseError, JoseError, ValueError, KeyError, TypeError, AttributeError, RuntimeError) as error:
        logger.warning("A reply of the single sign-on provider was refused: %r", error)
        raise Refusal(
            _("The reply of your company’s sign-in service could not be verified. If this continues, tell IT.")
        ) from None
