"""One Slack workspace on loopback, written from Slack's reference for the Web API, the Events API and Socket Mode."""

import asyncio
import hashlib
import hmac
import itertools
import json
import queue
import socket
import threading
import time
from collections import defaultdict
from contextlib import contextmanager
from urllib.parse import urlencode

from aiohttp import web
from slack_sdk.models.blocks import Block

TEAM, BOT = "T0HOME", "U0BOT"
BOT_TOKEN, APP_TOKEN, SECRET = "xoxb-stand-in", "xapp-stand-in", "stand-in-signing-secret"


def signed(body, secret=SECRET, age_seconds=0):
    stamp = str(int(time.time()) - age_seconds)
    digest = hmac.new(secret.encode(), f"v0:{stamp}:{body}".encode(), hashlib.sha256).hexdigest()
    return {"X-Slack-Request-Timestamp": stamp, "X-Slack-Signature": f"v0={digest}"}


def as_request(payload):
    """The body and its type. Events come as JSON, and presses as a form."""
    if payload["type"] == "block_actions":
        return urlencode({"payload": json.dumps(payload)}), "application/x-www-form-urlencoded"
    return json.dumps(payload), "application/json"


def parts_of(value):
    if isinstance(value, dict):
        yield value
    if isinstance(value, dict | list):
        for item in value.values() if isinstance(value, dict) else value:
            yield from parts_of(item)


def words(*messages):
    blocks = [message.get("blocks") or message for message in messages]
    return "".join(part["text"] for part in parts_of(blocks) if isinstance(part.get("text"), str))


def links(*messages):
    return [part["url"] for part in parts_of(list(messages)) if "url" in part]


def buttons(*messages):
    return {part["text"]["text"]: part for part in parts_of(list(messages)) if part.get("type") == "button"}


def check_blocks(blocks):
    """The SDK's validation, and the reference's limits that it leaves out."""
    assert 0 < len(blocks) <= 50 and len(json.dumps(blocks, ensure_ascii=False)) < 13_000
    assert [block["type"] for block in blocks].count("table") <= 1
    for block in blocks:
        Block.parse(block).to_dict()
        ids = [element["action_id"] for element in block.get("elements", ()) if "action_id" in element]
        assert len(ids) == len(set(ids))
    for part in parts_of(blocks):
        assert part.get("text") != "" and len(part.get("options", ())) <= 100
        if part.get("type") == "button":
            assert len(part["text"]["text"]) <= 75 and len(part["value"]) <= 2000


class Workspace:
    def __init__(self):
        self.users, self.calls, self.messages = {}, [], []
        # By method, the responses to give first: (status, body, headers), or None for the usual one.
        self.faults = defaultdict(list)
        # Each message with blocks as it is posted or updated, and the ids of acknowledged envelopes.
        self.replies, self.acknowledged = queue.Queue(), queue.Queue()
        self.sockets = []
        self._clock = itertools.count(1)

    def member(self, email, name="", **flags):
        user_id = f"U{len(self.users) + 1:04}"
        self.users[user_id] = {"id": user_id, "team_id": TEAM, "profile": {"email": email, "real_name": name}, **flags}
        return user_id

    def sent_to(self, user_id):
        return [message for message in self.messages if message["channel"] == f"D{user_id}"]

    def message(self, user_id, text, team=TEAM, **more):
        event = {"type": "message", "channel_type": "im", "channel": f"D{user_id}", "user": user_id, "text": text}
        event |= {"ts": self._stamp(), **more}
        return {"type": "event_callback", "team_id": team, "event_id": f"Ev{event['ts']}", "event": event}

    def press(self, user_id, button, state=None):
        action = {**button, "block_id": "b", "action_ts": self._stamp()}
        people = {"team": {"id": TEAM}, "user": {"id": user_id, "team_id": TEAM}}
        return {"type": "block_actions", **people, "actions": [action], "state": {"values": state or {}}}

    def push(self, payload):
        """Send it through Socket Mode, and return the envelope's id."""
        kind = "interactive" if payload["type"] == "block_actions" else "events_api"
        envelope = {"envelope_id": self._stamp(), "type": kind, "payload": payload, "accepts_response_payload": False}
        asyncio.run_coroutine_threadsafe(self.sockets[-1].send_json(envelope), self.loop).result(30)
        return envelope["envelope_id"]

    def _stamp(self):
        return f"1700000000.{next(self._clock):06}"

    async def _socket(self, request):
        connection = web.WebSocketResponse()
        self.sockets.append(connection)
        await connection.prepare(request)
        await connection.send_json({"type": "hello", "num_connections": 1})
        async for frame in connection:
            self.acknowledged.put(frame.json()["envelope_id"])
        return connection

    async def _api(self, request):
        method = request.match_info["method"]
        given = await request.json() if request.content_type == "application/json" else dict(await request.post())
        self.calls.append(method)
        if self.faults[method] and (fault := self.faults[method].pop(0)):
            return web.json_response(fault[1], status=fault[0], headers=fault[2])
        token = APP_TOKEN if method == "apps.connections.open" else BOT_TOKEN
        is_known = request.headers.get("Authorization") == f"Bearer {token}"
        result = self._result(method, {**request.query, **given}) if is_known else "invalid_auth"
        return web.json_response({"ok": False, "error": result} if isinstance(result, str) else {"ok": True, **result})

    def _result(self, method, given):
        match method:
            case "auth.test":
                return {"team": "Fernhill", "team_id": TEAM, "user_id": BOT, "bot_id": "B0BOT"}
            case "apps.connections.open":
                return {"url": self.url.replace("http", "ws") + "/link/?ticket=1"}
            case "users.info":
                return {"user": self.users[given["user"]]} if given["user"] in self.users else "user_not_found"
            case "users.lookupByEmail":
                email = given["email"].lower()
                found = [user for user in self.users.values() if user["profile"]["email"].lower() == email]
                return {"user": found[0]} if found else "users_not_found"
            case "chat.postMessage" | "chat.update":
                return self._write(method, given)
        return "unknown_method"

    def _write(self, method, given):
        try:
            if "blocks" in given:
                check_blocks(given["blocks"])
        except Exception:
            return "invalid_blocks"
        if method == "chat.postMessage":
            channel = f"D{given['channel']}" if given["channel"] in self.users else given["channel"]
            self.messages.append(message := {**given, "channel": channel, "ts": self._stamp()})
        elif found := [old for old in self.messages if (old["channel"], old["ts"]) == (given["channel"], given["ts"])]:
            (message := found[0]).update(given)
        else:
            return "message_not_found"
        if "blocks" in given:
            self.replies.put(message)
        return {"channel": message["channel"], "ts": message["ts"]}


@contextmanager
def workspace():
    slack, app, listener = Workspace(), web.Application(), socket.create_server(("127.0.0.1", 0))
    app.add_routes([web.route("*", "/api/{method}", slack._api), web.get("/link/", slack._socket)])
    slack.url, slack.loop = f"http://127.0.0.1:{listener.getsockname()[1]}", asyncio.new_event_loop()
    thread = threading.Thread(target=slack.loop.run_forever, daemon=True)
    thread.start()

    def run(coroutine):
        asyncio.run_coroutine_threadsafe(coroutine, slack.loop).result()

    runner = web.AppRunner(app, access_log=None, shutdown_timeout=0.1)
    run(runner.setup())
    run(web.SockSite(runner, listener).start())
    try:
        yield slack
    finally:
        run(runner.cleanup())
        slack.loop.call_soon_threadsafe(slack.loop.stop)
        thread.join()
        slack.loop.close()
