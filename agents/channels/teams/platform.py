"""Teams as a platform, and the package that a Teams administrator uploads."""

import io
import json
import zipfile
from importlib import resources
from typing import Any

from django.conf import settings
from django.urls import reverse
from django.utils.translation import gettext as _

from agents.channels.messaging.platforms import Platform
from hrassist.errors import Refusal
from hrassist.system.mail.outbox import absolute

MANIFEST_VERSION = "1.23"
ICONS = {"color": "color.png", "outline": "outline.png"}


def manifest() -> dict[str, Any]:
    privacy = absolute(reverse("privacy-notice"))
    return {
        "$schema": f"https://developer.microsoft.com/json-schemas/teams/v{MANIFEST_VERSION}/MicrosoftTeams.schema.json",
        "manifestVersion": MANIFEST_VERSION,
        # Teams takes a changed package only under a higher version.
        "version": "1.0.0",
        "id": settings.TEAMS_APP_ID,
        "name": {"short": "HR Assist"},
        "description": {
            "short": _("Ask about policies, your record and your leave."),
            "full": _("Answers HR questions with their sources, and books leave. It replies only in a private chat."),
        },
        "developer": {
            "name": "HR Assist",
            "websiteUrl": absolute("/"),
            "privacyUrl": privacy,
            "termsOfUseUrl": privacy,
        },
        "icons": ICONS,
        "accentColor": "#0F766E",
        "bots": [{"botId": settings.TEAMS_APP_ID, "scopes": ["personal", "team", "groupChat"]}],
    }


def package() -> tuple[str, bytes]:
    if not settings.TEAMS_APP_ID:
        raise Refusal(_("The package names your bot, so set the three HRASSIST_TEAMS variables and restart first."))
    if not settings.PUBLIC_URL.startswith("https://"):
        raise Refusal(_("Teams needs a public https:// address. Set HRASSIST_PUBLIC_URL and restart first."))
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w") as archive:
        archive.writestr("manifest.json", json.dumps(manifest(), indent=2))
        for name in ICONS.values():
            archive.writestr(name, resources.files(__package__).joinpath(name).read_bytes())
    return "hr-assist-teams.zip", content.getvalue()


TEAMS = Platform(
    "teams",
    "Microsoft Teams",
    sdk="microsoft_teams",
    adapter_path="agents.channels.teams.adapter.adapter",
    is_configured=lambda: bool(settings.TEAMS_APP_ID),
    app_file=package,
)
