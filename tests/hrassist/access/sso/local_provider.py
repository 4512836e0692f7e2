"""A small OpenID Connect provider. It checks the client's secret, the return address and the PKCE verifier."""

import base64
import hashlib
import json
import secrets
import threading
import time
from http.server import BaseHTTPRequestHandler, HTTPServer
from urllib.parse import parse_qsl, urlencode, urlsplit

from joserfc import jwt
from joserfc.jwk import KeySet, RSAKey


def signed(claims, key, alg="RS256"):
    return jwt.encode({"alg": alg, "kid": "ours"}, claims, key, algorithms=[alg])


class Provider(HTTPServer):
    """`rewrite` makes the ID token from its claims, in place of the provider."""

    def __init__(self):
        super().__init__(("127.0.0.1", 0), Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.key = RSAKey.generate_key(2048, {"kid": "ours"})
        self.rewrite, self.is_down, self.grants = None, False, {}
        threading.Thread(target=self.serve_forever, args=[0.05], daemon=True).start()

    def authorize(self, address, person):
        """Stands for the provider's own page. Returns where it sends the browser; no `person` is a refusal."""
        assert address.startswith(f"{self.url}/authorize?")
        self.asked = dict(parse_qsl(urlsplit(address).query))
        assert (self.asked["response_type"], self.asked["code_challenge_method"]) == ("code", "S256")
        code = secrets.token_hex(8)
        self.grants[code] = (self.asked, person)
        outcome = {"code": code} if person else {"error": "access_denied"}
        return f"{self.asked['redirect_uri']}?{urlencode({**outcome, 'state': self.asked['state']})}"

    def token(self, form, authorization):
        asked, self.person = self.grants.pop(form["code"])
        challenge = base64.urlsafe_b64encode(hashlib.sha256(form["code_verifier"].encode()).digest()).rstrip(b"=")
        expected = (asked["code_challenge"], asked["redirect_uri"], f"Basic {base64.b64encode(b'hr:secret').decode()}")
        if (challenge.decode(), form["redirect_uri"], authorization) != expected:
            return 400, {"error": "invalid_grant"}
        now = int(time.time())
        claims = {"iss": self.url, "aud": "hr", "iat": now, "exp": now + 600, "nonce": asked["nonce"], **self.person}
        id_token = self.rewrite(claims) if self.rewrite else signed(claims, self.key)
        return 200, {"access_token": "access", "token_type": "Bearer", "id_token": id_token}


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        provider = self.server
        if self.path == "/keys":
            self.reply(200, KeySet([provider.key]).as_dict(private=False))
        elif self.path == "/userinfo":
            self.reply(200 if self.headers["Authorization"] == "Bearer access" else 401, provider.person)
        else:
            paths = {"authorization_endpoint": "authorize", "token_endpoint": "token", "jwks_uri": "keys"}
            urls = {name: f"{provider.url}/{path}" for name, path in {**paths, "userinfo_endpoint": "userinfo"}.items()}
            self.reply(
                200 if self.path == "/.well-known/openid-configuration" else 404, {"issuer": provider.url, **urls}
            )

    def do_POST(self):
        form = dict(parse_qsl(self.rfile.read(int(self.headers["Content-Length"])).decode()))
        self.reply(*self.server.token(form, self.headers["Authorization"]))

    def reply(self, status, body):
        self.send_response(503 if self.server.is_down else status)
        self.send_header("Content-Type", "application/json")
        self.end_headers()
        self.wfile.write(json.dumps(body).encode())

    def log_message(self, *args):
        pass
