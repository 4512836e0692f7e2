"""A model server on loopback that plays queued replies, and the guard that keeps tests away from any other."""

import json
import re
import threading
import uuid
from collections import deque
from contextlib import contextmanager
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from types import SimpleNamespace

import pytest

KEY = "sk-scripted-not-a-secret"
INPUT_TOKENS, OUTPUT_TOKENS = 700, 30


@dataclass
class Response:
    body: dict | str
    status: int = 200
    headers: dict = field(default_factory=lambda: {"Retry-After-Ms": "1"})


# The server keeps the request waiting until the test ends.
SILENCE = Response("")
# The connection ends in the middle of the body.
HANG_UP = Response('{"choices": [')


def completion(content=None, tool_calls=None, finish_reason="stop", **message):
    message = {"role": "assistant", "content": content, "tool_calls": tool_calls, **message}
    return Response(
        {
            "object": "chat.completion",
            "choices": [{"index": 0, "message": message, "finish_reason": finish_reason}],
            "usage": {"prompt_tokens": INPUT_TOKENS, "completion_tokens": OUTPUT_TOKENS},
        }
    )


def raw_call(name, arguments):
    return {"id": "call_0", "type": "function", "function": {"name": name, "arguments": arguments}}


def call(name, thought="I need this.", **arguments):
    return raw_call(name, json.dumps({"thought": thought, **arguments}))


def calls(*tool_calls, content=None):
    return completion(content, list(tool_calls), "tool_calls")


def final(text, outcome="answered"):
    return calls(raw_call("final_answer", json.dumps({"text": text, "outcome": outcome})))


def references(request):
    """Of the results that the request shows, in order."""
    return re.findall(r"<data>(\{R\d+\}):", json.dumps(request.body))


def show(text="{R}", outcome="answered"):
    """An answer in which `{R}` refers to the latest result."""
    return lambda request: final(text.replace("{R}", references(request)[-1]), outcome)


def own_manager():
    """A script reads its own facts: whether they are fetched ahead turns on odds that vary a little by processor."""
    return calls(call("query_records", query={"people": ["me"], "fields": ["manager"]}))


def checked(request):
    """What a request to check claims holds, or None for any other request."""
    content = request.body.get("messages", [{}])[-1].get("content") or ""
    is_check = content.startswith('<data>{"sources"')
    return json.loads(content.removeprefix("<data>").removesuffix("</data>")) if is_check else None


def believing(*texts):
    """A check that passes the statements with these texts or, given none, every statement."""

    def verdicts(request):
        statements = checked(request)["statements"]
        passes = {item["number"]: not texts or item["text"] in texts for item in statements}
        return completion("\n".join(f"{at}: {'yes' if ok else 'no, it does not say so'}" for at, ok in passes.items()))

    return verdicts


def error(status, message="It went wrong.", code=None):
    return Response({"error": {"message": message, "code": code}}, status)


class ScriptedModel(ThreadingHTTPServer):
    def __init__(self):
        super().__init__(("127.0.0.1", 0), Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.replies, self.requests, self.unscripted = deque(), [], 0
        # Requests to check claims are kept apart, and each gets this response.
        self.checks, self.checker = [], believing()
        self.stopping = threading.Event()

    def script(self, *replies):
        """Queue responses, or functions that make one from the request."""
        self.replies.extend(replies)

    @property
    def messages(self):
        return self.requests[-1].body["messages"]

    @property
    def sent(self):
        return json.dumps([request.body for request in (*self.requests, *self.checks)], ensure_ascii=False)


class Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        request = SimpleNamespace(path=self.path, headers=self.headers, body=body)
        (self.server.checks if checked(request) else self.server.requests).append(request)
        if checked(request):
            reply = self.server.checker
        elif self.server.replies:
            reply = self.server.replies.popleft()
        else:
            self.server.unscripted += 1
            reply = error(400, "The script has run out.")
        if reply is SILENCE:
            self.server.stopping.wait()
            return
        self.respond(reply(request) if callable(reply) else reply)

    def respond(self, reply):
        is_json = isinstance(reply.body, dict)
        content = (json.dumps(reply.body) if is_json else reply.body).encode()
        self.send_response(reply.status)
        self.send_header("Content-Type", "application/json" if is_json else "text/html")
        self.send_header("Content-Length", str(len(content) + (reply is HANG_UP)))
        for name, value in reply.headers.items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(content)

    def log_message(self, *arguments):
        pass


@contextmanager
def serving():
    """Fails at the end unless the script was played exactly: the product survives an error reply, and would hide it."""
    with ScriptedModel() as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        try:
            yield server
        finally:
            server.stopping.set()
            server.shutdown()
    assert not server.unscripted, f"{server.unscripted} requests came after the script had run out."
    assert not server.replies, f"{len(server.replies)} scripted replies were never asked for."


@pytest.fixture(autouse=True)
def allowed_model_servers(monkeypatch):
    """Stops any test, before it sends anything, whose client points anywhere but at its own scripted server.

    A stand-in is allowed by its transport. Outages of earlier tests are forgotten.
    """
    from hrassist.ml.llm import breaker, providers

    allowed, connect = [], providers.connect

    def guarded(server):
        client = connect(server)
        is_scripted = any(f"{client.base_url}/".startswith(f"{url}/") for url in allowed)
        if not is_scripted and client._client._transport not in allowed:
            pytest.fail("Tests may reach only a scripted model: use the `model` fixture.")
        return client

    monkeypatch.setattr(providers, "connect", guarded)
    monkeypatch.setattr(providers, "entra_tokens", lambda: pytest.fail("Tests may use only a stand-in for Entra ID."))
    monkeypatch.setattr(breaker, "PREFIX", uuid.uuid4().hex)
    return allowed


@pytest.fixture
def model(db, settings, monkeypatch, allowed_model_servers):
    with serving() as server:
        allowed_model_servers.append(server.url)
        settings.MODEL = "scripted"
        monkeypatch.setenv("OPENAI_BASE_URL", f"{server.url}/v1")
        monkeypatch.setenv("OPENAI_API_KEY", KEY)
        monkeypatch.setenv("no_proxy", "127.0.0.1")
        yield server


@pytest.fixture(params=["openai", "azure"])
def each_provider(request, model, monkeypatch):
    """The `model` fixture, once for each URL shape of Chat Completions. Requests must arrive at that shape's path."""
    model.provider, path = request.param, "/v1/chat/completions"
    if request.param != "openai":
        monkeypatch.setenv("AZURE_OPENAI_ENDPOINT", model.url)
        monkeypatch.setenv("AZURE_OPENAI_API_KEY", KEY)
        path = "/openai/deployments/scripted/chat/completions"
    yield model
    assert {sent.path.partition("?")[0] for sent in model.requests} <= {path}
