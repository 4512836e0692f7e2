"""Whether Slack is set up, and the manifest that creates its app."""

import json
from typing import Any

from django.conf import settings
from django.urls import reverse

from agents.channels.messaging.platforms import Platform


def manifest() -> dict[str, Any]:
    """For events if this installation has a public address and no app token, and otherwise for Socket Mode."""
    by_events = settings.PUBLIC_URL.startswith("https://") and not settings.SLACK_APP_TOKEN
    url = {"request_url": settings.PUBLIC_URL + reverse("chat-events", args=["slack"])} if by_events else {}
    scopes = ["app_mentions:read", "chat:write", "im:history", "users:read", "users:read.email"]
    return {
        "display_information": {
            "name": "HR Assist",
            "description": "Ask about the policies, your record and your leave.",
            "background_color": "#0f766e",
        },
        "features": {
            "bot_user": {"display_name": "HR Assist", "always_online": True},
            "app_home": {"messages_tab_enabled": True, "messages_tab_read_only_enabled": False},
        },
        "oauth_config": {"scopes": {"bot": scopes}},
        "settings": {
            "event_subscriptions": {"bot_events": ["app_mention", "message.im"], **url},
            "interactivity": {"is_enabled": True, **url},
            "socket_mode_enabled": not by_events,
            "org_deploy_enabled": False,
            "token_rotation_enabled": False,
        },
    }


SLACK = Platform(
    name="slack",
    label="Slack",
    sdk="slack_bolt",
    adapter_path="agents.channels.slack.adapter.current",
    is_configured=lambda: bool(settings.SLACK_BOT_TOKEN),
    app_file=lambda: ("hrassist-slack-manifest.json", json.dumps(manifest(), indent=2).encode()),
)
