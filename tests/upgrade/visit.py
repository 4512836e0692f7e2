"""Use an upgraded installation as its people would, a minute after it was saved, and print what they get.

Run by `hrassist shell`, with the release's facts.json in UPGRADE_FACTS.
"""

import json
import os
from datetime import datetime, timedelta
from pathlib import Path

import time_machine
from django.apps import apps
from django.conf import settings
from django.test import Client
from django.urls import reverse

from agents import services
from agents.loop import runner
from agents.models import Conversation, Run


def main():
    facts = json.loads(Path(os.environ["UPGRADE_FACTS"]).read_text())
    with time_machine.travel(datetime.fromisoformat(facts["made_at"]) + timedelta(minutes=1)):
        print(json.dumps({**ways_in(facts), **answers(facts), **confirmations(facts), **pages()}))


def browser(**headers):
    return Client(headers={"host": "localhost", **headers}, raise_request_exception=False)


def ways_in(facts):
    returning = browser()
    returning.cookies[settings.SESSION_COOKIE_NAME] = facts["session"]
    return {
        "session": returning.get("/").status_code,
        "password": browser().post("/sign-in/", {"username": "E2", "password": facts["password"]}).status_code,
    }


def answers(facts):
    conversation = Conversation.objects.get(pk=facts["conversation"])
    user = conversation.user
    return {
        "unfinished": runner.run_inline(Run.objects.get(pk=facts["unfinished"])).answer,
        "follow-up": services.ask(user, "What is her email?", conversation).answer,
        "policy": services.ask(user, "How much does a lost locker key cost?").answer,
        "restricted": services.ask(user, "What is the top of salary band B?").answer,
        "calendar links": [calendar.link for calendar in apps.get_model("calendars.Calendar").objects.all()],
    }


def confirmations(facts):
    program = browser(authorization=f"Bearer {facts['token']}")
    return {
        kind: program.post(f"/api/v1/proposals/{pk}/confirm/", {"option": 1}, "application/json").status_code
        for kind, pk in facts["waiting"].items()
    }


def pages():
    """Each conversation that had a real answer, as its owner and as HR."""
    hr, owner = browser(), browser()
    hr.force_login(apps.get_model("accounts.User").objects.get(username="E3"))
    visits = [(hr, "/admin/")]
    owner.force_login(apps.get_model("accounts.User").objects.get(username="E2"))
    for run in Run.objects.filter(conversation__user__username="E2", steps_done__gt=0):
        visits += [(owner, f"/chat/{run.conversation_id}/"), (hr, reverse("admin:agents_run_change", args=[run.pk]))]
    failed = [path for client, path in visits if client.get(path).status_code != 200]
    return {"pages": len(visits), "failed pages": failed}
