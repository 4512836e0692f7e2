import re
from typing import Any

from django.conf import settings
from django.core.checks import CheckMessage, Error, Warning

GOOGLE = "https://accounts.google.com"
ISSUER = re.compile(r"(https://[\w.-]+|http://(localhost|127\.0\.0\.1))(:\d{1,5})?(/[\w./~%-]*)?")
ENTRA = re.compile(r"https://login\.(microsoftonline\.(com|us)|partner\.microsoftonline\.cn)/")
ONE_TENANT = re.compile(r"/[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}/v2\.0$")
# Microsoft keeps every personal account in this tenant.
PERSONAL_ACCOUNTS = "9188040d-6c67-4c5b-b112-36a304b66dad"


def settings_agree(**kwargs: Any) -> list[CheckMessage]:
    issuer = settings.OIDC_ISSUER
    found: list[CheckMessage] = []
    if not issuer:
        if not settings.PASSWORDS:
            hint = "Set HRASSIST_OIDC_ISSUER, or unset HRASSIST_PASSWORDS."
            found.append(Error("Passwords are off and there is no single sign-on.", hint, id="sso.E001"))
        elif settings.OIDC_CLIENT_ID or settings.OIDC_CLIENT_SECRET:
            hint = "Set it, or unset the other HRASSIST_OIDC_ variables."
            found.append(Warning("HRASSIST_OIDC_ISSUER is unset, so single sign-on is off.", hint, id="sso.W001"))
        return found
    if not ISSUER.fullmatch(issuer) or "/.well-known/" in issuer or len(issuer) > 255:
        hint = "Give the provider's https address, without /.well-known/openid-configuration."
        found.append(Error("HRASSIST_OIDC_ISSUER is not an issuer.", hint, id="sso.E002"))
    if not (settings.OIDC_CLIENT_ID and settings.OIDC_CLIENT_SECRET):
        hint = "Set HRASSIST_OIDC_CLIENT_ID and HRASSIST_OIDC_CLIENT_SECRET."
        found.append(Error("Single sign-on has no client.", hint, id="sso.E003"))
    if ENTRA.match(issuer) and (not ONE_TENANT.search(issuer) or PERSONAL_ACCOUNTS in issuer):
        hint = "Use https://login.microsoftonline.com/TENANT-ID/v2.0, with your directory's id in lower case."
        found.append(Error("The Entra ID issuer is not that of one company.", hint, id="sso.E004"))
    if issuer.rstrip("/") == GOOGLE and not settings.OIDC_GOOGLE_DOMAINS:
        hint = "Set HRASSIST_OIDC_GOOGLE_DOMAINS to your Workspace domains."
        found.append(Error("Personal Google accounts can carry a work address.", hint, id="sso.E005"))
    if settings.OIDC_CLAIM == "email" and settings.OIDC_MATCH != "email":
        hint = "Set HRASSIST_OIDC_CLAIM to the claim that holds the employee id."
        found.append(Error("An email address would be compared with employee ids.", hint, id="sso.E006"))
    if not settings.PUBLIC_URL:
        hint = "Set HRASSIST_PUBLIC_URL to the address that people open."
        found.append(Warning("The provider will send people back to this machine only.", hint, id="sso.W002"))
    return found
