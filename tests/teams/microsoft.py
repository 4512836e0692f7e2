"""Microsoft's signing keys, sign-in service and Bot Connector on loopback, written from their REST references."""

import json
import queue
import re
import ssl
import sys
import threading
import time
import uuid
from contextlib import ExitStack, contextmanager
from dataclasses import replace
from functools import cache
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from urllib.parse import parse_qs, unquote

import jwt
from cryptography.hazmat.primitives.asymmetric import rsa
from microsoft_teams.api.auth.cloud_environment import PUBLIC

from tests.certificates import self_signed

APP_ID, TENANT_ID = "0b8e6f0e-5a55-4c1d-9d7a-3f2a6c1b7e10", "7c4d1a92-2e6b-4f38-b0a5-91d3e8c47f26"
SECRET, ACCESS_TOKEN = "stand-in-secret", "stand-in-access-token"
BOT = {"id": f"28:{APP_ID}", "name": "HR Assist"}
# In UTF-16, as Microsoft advises.
LARGEST_MESSAGE_BYTES = 80_000


@cache
def signing_key(name):
    return rsa.generate_private_key(65537, 2048)


def cloud(url, login_url):
    return replace(PUBLIC, openid_metadata_url=f"{url}/openidconfiguration", login_endpoint=login_url)


def within(value, kind):
    """The elements of a card that are of this type."""
    if isinstance(value, dict) and str(value.get("type")).startswith(kind):
        yield value
    for item in value.values() if isinstance(value, dict) else value if isinstance(value, list) else ():
        yield from within(item, kind)


def text_of(value):
    return "\n".join("".join(run["text"] for run in line["inlines"]) for line in within(value, "RichTextBlock"))


class Microsoft:
    def __init__(self, url, login_url, certificate):
        self.url, self.login_url, self.service_url = url, login_url, f"{url}/emea/"
        self.members, self.sent, self.arrivals = {}, [], queue.SimpleQueue()
        # Statuses for the next messages, where None lets one through.
        self.faults, self.keys_are_down, self.login_is_down, self.tokens_issued = [], False, False, 0
        self.environment = {
            "HRASSIST_TEAMS_APP_ID": APP_ID,
            "HRASSIST_TEAMS_APP_SECRET": SECRET,
            "HRASSIST_TEAMS_TENANT_ID": TENANT_ID,
            "REQUESTS_CA_BUNDLE": str(certificate),
            "no_proxy": "127.0.0.1,localhost",
        }
        # The `hrassist` command, trusting this stand-in.
        self.command = [sys.executable, str(Path(__file__).with_name("command.py")), url, login_url]

    def add(self, email, **facts):
        """Returns the person's id."""
        person = f"29:{uuid.uuid4().hex}"
        member = {"id": person, "email": email, "userPrincipalName": email, "tenantId": TENANT_ID, "userRole": "user"}
        self.members[person] = member | facts
        return person

    def messages_to(self, person):
        return [message for chat, message in self.sent if chat == f"a:{person}" and message["type"] == "message"]

    def activity(self, person, **fields):
        """A message in the person's own chat, unless `fields` say otherwise."""
        return {
            "type": "message",
            "id": uuid.uuid4().hex,
            "channelId": "msteams",
            "serviceUrl": self.service_url,
            "from": {"id": person},
            "recipient": BOT,
            "conversation": {"id": f"a:{person}", "conversationType": "personal", "tenantId": TENANT_ID},
            "channelData": {"tenant": {"id": TENANT_ID}},
        } | fields

    def authorization(self, key="published", algorithm="RS256", key_id="published", **claims):
        """A claim that is None is left out."""
        now = int(time.time())
        usual = {"iss": PUBLIC.token_issuer, "aud": APP_ID, "nbf": now, "exp": now + 3600}
        claims = {**usual, "serviceurl": self.service_url, **claims}
        claims = {name: value for name, value in claims.items() if value is not None}
        secret = signing_key(key) if algorithm == "RS256" else key
        return {"Authorization": f"Bearer {jwt.encode(claims, secret, algorithm, {'kid': key_id})}"}

    def respond(self, path, headers, body):
        if path == "/keys":
            key = jwt.algorithms.RSAAlgorithm.to_jwk(signing_key("published").public_key(), as_dict=True)
            return (503, {}) if self.keys_are_down else (200, {"keys": [key | {"kid": "published", "use": "sig"}]})
        if not path.startswith("/emea/v3/"):
            return (503, {}) if self.login_is_down else self._sign_in(path, parse_qs(body))
        if headers["Authorization"] != f"Bearer {ACCESS_TOKEN}":
            return 401, {}
        if found := re.fullmatch(r"/emea/v3/conversations/[^/]+/members/([^/]+)", path):
            return (200, self.members[found[1]]) if found[1] in self.members else (404, {})
        content = json.loads(body)
        if path == "/emea/v3/conversations":
            return (201, {"id": f"a:{content['members'][0]['id']}"}) if content["tenantId"] == TENANT_ID else (400, {})
        if content["type"] == "message" and self.faults and (status := self.faults.pop(0)):
            return status, {}
        if len(json.dumps(content, ensure_ascii=False).encode("utf-16")) > LARGEST_MESSAGE_BYTES:
            return 413, {"error": {"code": "MessageSizeTooBig"}}
        self.sent.append((re.fullmatch(r"/emea/v3/conversations/([^/]+)/activities", path)[1], content))
        self.arrivals.put(content)
        return (201, {"id": uuid.uuid4().hex}) if content["type"] == "message" else (202, None)

    def _sign_in(self, path, form):
        tenant = f"{self.login_url}/{TENANT_ID}"
        if path == f"/{TENANT_ID}/v2.0/.well-known/openid-configuration":
            endpoints = {"authorization_endpoint": f"{tenant}/authorize", "token_endpoint": f"{tenant}/token"}
            return 200, {"issuer": f"{tenant}/v2.0", **endpoints}
        if path != f"/{TENANT_ID}/token":
            return 400, {"error": "invalid_tenant"}
        if (form["client_id"], form["client_secret"], form["scope"]) != ([APP_ID], [SECRET], [PUBLIC.bot_scope]):
            description = "AADSTS7000215: Invalid client secret provided. Trace ID: 1"
            return 401, {"error": "invalid_client", "error_description": description}
        self.tokens_issued += 1
        return 200, {"token_type": "Bearer", "expires_in": 3599, "access_token": ACCESS_TOKEN}


class _Handler(BaseHTTPRequestHandler):
    protocol_version, disable_nagle_algorithm = "HTTP/1.1", True

    def do_POST(self):
        body = self.rfile.read(int(self.headers.get("Content-Length", 0))).decode()
        status, content = self.server.respond(unquote(self.path), self.headers, body)
        data = b"" if content is None else json.dumps(content).encode()
        self.send_response(status)
        self.send_header("Content-Length", str(len(data)))
        if status == 429:
            self.send_header("Retry-After", "40")
        self.end_headers()
        self.wfile.write(data)

    do_GET = do_POST

    def log_message(self, *arguments):
        pass


@contextmanager
def listening(respond, certificate=None):
    """Yields the address of a server that answers with `respond(path, headers, body)`."""
    with ThreadingHTTPServer(("127.0.0.1", 0), _Handler) as server:
        server.respond = respond
        if certificate:
            context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
            context.load_cert_chain(*certificate)
            server.socket = context.wrap_socket(server.socket, server_side=True)
        threading.Thread(target=server.serve_forever, args=[0.02], daemon=True).start()
        try:
            yield f"{'https' if certificate else 'http'}://127.0.0.1:{server.server_port}"
        finally:
            server.shutdown()


@contextmanager
def running(folder):
    def respond(*request):
        return microsoft.respond(*request)

    certificate = self_signed(folder)
    signing_key("published")  # Now, or two threads might each make one.
    with ExitStack() as stack:
        # MSAL signs in only over HTTPS.
        urls = stack.enter_context(listening(respond)), stack.enter_context(listening(respond, certificate))
        microsoft = Microsoft(*urls, certificate[0])
        yield microsoft
