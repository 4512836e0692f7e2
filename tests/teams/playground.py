"""Microsoft's Agents Playground as the Teams client and connector.

It cannot sign as Microsoft does, so its requests pass through a relay that signs them with the stand-in's key.
"""

import json
import os
import shutil
import uuid
from contextlib import contextmanager
from pathlib import Path

from tests.processes import Process, free_port
from tests.teams.microsoft import BOT, TENANT_ID, listening

PROGRAM = shutil.which("agentsplayground")


def _user(number, name):
    given, family = name.split()
    email = f"{given}.{family}@example.com".lower()
    names = {"name": name, "givenName": given, "surname": family, "email": email, "userPrincipleName": email}
    return {"id": f"user-{number}", "aadObjectId": str(uuid.UUID(int=number + 1)), **names}


@contextmanager
def running(site, microsoft, name):
    """Yields the Playground's address. Its user is the demo's employee of this name."""

    def relay(path, headers, body):
        activity = json.loads(body)
        signed = microsoft.authorization(serviceurl=activity["serviceUrl"])
        return site.request("/channels/teams/", activity, signed)[0], None

    configuration = {
        "version": "0.1.1",
        "tenantId": TENANT_ID,
        "bot": BOT,
        "currentUser": _user(0, name),
        # It insists on five more.
        "users": [_user(number, f"Colleague No{number}") for number in range(1, 6)],
        "personalChat": {"id": "personal-chat"},
        "groupChat": {"id": "group-chat", "name": "Group Chat"},
        "team": {"id": "team", "name": "Team", "aadGroupId": str(uuid.UUID(int=9)), "channels": []},
    }
    (site.folder / ".m365agentsplayground.yml").write_text(json.dumps(configuration))
    environment = {
        "PATH": os.environ["PATH"],
        "TEAMSAPPTESTER_BROWSER": "none",
        "APPLICATION_INSIGHTS_NO_STATSBEAT": "1",
    }
    port = free_port()
    url = f"http://127.0.0.1:{port}"
    with listening(relay) as endpoint:
        command = ["node", "--require", Path(__file__).with_name("loopback.cjs"), PROGRAM, "--disable-telemetry"]
        command += ["-c", "msteams", "-e", endpoint, "-p", str(port), "--service-url", f"{url}/_connector"]
        process = Process(command, environment, site.folder / "playground.log")
        try:
            process.wait_until(lambda: "Listening" in process.output)
            yield url
        finally:
            process.stop()
