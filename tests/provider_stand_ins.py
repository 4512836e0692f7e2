"""Stand-ins for the providers, written from their documentation and from errors that their users have reported.

Each refuses what its provider refuses, and replies in its shape. None has been compared with the live service.
Behind them all is one tiny "model", which passes the connection test and multiplies 6 by 7.
"""

import json
import re
import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import httpx2
import openai
import pytest

KEY = "sk-stand-in-not-a-secret"
MODEL = "orchid-2"
QUESTION, ANSWER = "What is 6 times 7?", "6 × 7 = **42**"


def think(prompt):
    """Text, or a tool's name and arguments."""
    word = re.search(r"The code word is (\w+)", prompt)
    if "`look_up`" in prompt:
        return ("report", {"word": word[1]}) if word else ("look_up", {"room": "attic"})
    if word or "one word: ready" in prompt:
        return word[1] if word else "ready"
    if "I multiply." in prompt:
        return "final_answer", {"text": re.findall(r"<data>(\{R\d+\}):", prompt)[-1]}
    return "calculate", {"thought": "I multiply.", "expression": "6 * 7"}


def within(value):
    """Every JSON object in the value."""
    if isinstance(value, dict):
        yield value
    for item in value.values() if isinstance(value, dict) else value if isinstance(value, list) else ():
        yield from within(item)


class Refused(Exception):
    pass


def require(condition, status, message):
    if not condition:
        raise Refused(status, message)


class Compatible:
    """Chat Completions and the list of models, as they all have them."""

    provider, typed_address, address = "own", "http://models.test:8000", "http://models.test:8000/v1"
    wrong_key = (401, "Invalid API Key")

    def __init__(self):
        self.requests, self.refusals, self.outage = [], [], None

    def __call__(self, request):
        self.requests.append(request)
        path = str(request.url.copy_with(query=None)).removeprefix(self.address)
        try:
            require(not self.outage, *(self.outage or (0, "")))
            require(path in ("/models", "/chat/completions", "/responses"), 404, "Not Found")
            require(self.key_of(request, path) == KEY, *self.wrong_key)
            if path == "/models":
                return httpx2.Response(200, json=self.models())
            body = json.loads(request.content)
            require(body["model"] == MODEL, 404, f"The model `{body['model']}` does not exist. See the list.")
            return httpx2.Response(200, json=self.respond(body) if path == "/responses" else self.chat(body))
        except Refused as refused:
            self.refusals.append(refused.args[1])
            return httpx2.Response(refused.args[0], json=self.error(*refused.args))

    @property
    def bodies(self):
        return [json.loads(request.content) for request in self.requests if request.content]

    def key_of(self, request, path):
        return request.headers.get("Authorization", "").removeprefix("Bearer ")

    def error(self, status, message):
        return {"error": {"message": message, "type": "invalid_request_error", "param": None, "code": None}}

    def models(self):
        listed = [{"id": "orchid-1", "created": 1}, {"id": MODEL, "created": 2}, {"id": "orchid-embed", "created": 3}]
        return {"object": "list", "data": listed}

    def respond(self, body):
        raise Refused(404, "Not Found")

    def chat(self, body):
        made = set()
        for message in body["messages"]:
            require(
                set(message) <= {"role", "content", "tool_calls", "tool_call_id", "reasoning_content"}, 400, "Extra"
            )
            made |= {call["id"] for call in message.get("tool_calls", ())}
            require(message["role"] != "tool" or message["tool_call_id"] in made, 400, "A result without its call.")
        prompt = json.dumps(body["messages"])
        thought, message = think(prompt), {"role": "assistant", "content": None}
        if isinstance(thought, str):
            message["content"] = thought
        elif "tools" in body:
            function = {"name": thought[0], "arguments": json.dumps(thought[1])}
            message["tool_calls"] = [{"id": "call_abc", "type": "function", "function": function}]
        else:
            message["content"] = json.dumps({"calls": [{"tool": thought[0], "arguments": thought[1]}]})
        choice = {"index": 0, "message": message, "finish_reason": "tool_calls" if "tool_calls" in message else "stop"}
        usage = {"prompt_tokens": len(prompt.split()), "completion_tokens": 9}
        return {"object": "chat.completion", "choices": [choice], "usage": usage}


class OpenAI(Compatible):
    provider, typed_address, address = "openai", "", "https://api.openai.com/v1"
    wrong_key = (401, "Incorrect API key provided: sk-wro*******rong. You can find your API key in your account.")

    def chat(self, body):
        require("max_tokens" not in body, 400, "Unsupported parameter: 'max_tokens'.")
        require("tools" not in body, 400, "Function tools are not supported for this model in /v1/chat/completions.")
        return super().chat(body)

    def respond(self, body):
        require(set(body) <= {"model", "input", "tools", "store", "max_output_tokens"}, 400, "Unknown parameter.")
        require(body["store"] is False, 400, "The stand-in stores nothing.")
        for tool in body.get("tools", ()):
            require("name" in tool and tool["strict"] is False, 400, "Invalid schema for function.")
        made = set()
        for item, following in zip(body["input"], [*body["input"][1:], {}], strict=True):
            if item.get("type") == "reasoning":
                require(item["encrypted_content"] == "gAAAA" and item["summary"] == [], 404, "Item not found.")
                require(following.get("type") == "function_call", 400, "Reasoning without its following item.")
            elif item.get("type") == "function_call":
                made.add(item["call_id"])
            elif item.get("type") == "function_call_output":
                require(item["call_id"] in made, 400, "No tool call found for function call output.")
            else:
                require(set(item) == {"role", "content"} and item["role"] != "tool", 400, "Unknown parameter.")
        if isinstance(thought := think(json.dumps(body["input"])), str):
            item = {"type": "message", "role": "assistant", "content": [{"type": "output_text", "text": thought}]}
        else:
            item = {"type": "function_call", "call_id": "call_abc", "name": thought[0]}
            item["arguments"] = json.dumps(thought[1])
        reasoning = {"type": "reasoning", "id": "rs_1", "summary": [], "encrypted_content": "gAAAA"}
        usage = {"input_tokens": 700, "input_tokens_details": {"cached_tokens": 512}, "output_tokens": 30}
        output = [reasoning, {"id": "item_2", **item}]
        return {"object": "response", "status": "completed", "error": None, "output": output, "usage": usage}


class Azure(OpenAI):
    provider, address = "azure", "https://acme.openai.azure.com/openai/v1"
    typed_address = "https://Acme.openai.azure.com/openai/deployments/x/chat/completions?api-version=2025-01-01"
    wrong_key = (401, "Access denied due to invalid subscription key or wrong API endpoint. Make sure it is active.")


class AzureWithoutResponses(Azure):
    def respond(self, body):
        raise Refused(400, "This model is not supported by Responses API.")

    def chat(self, body):
        properties = sum(len(each.get("properties", ())) for each in within(body.get("response_format")))
        require(properties <= 100, 400, "Invalid schema for response_format: too many properties.")
        return super().chat(body)


class Anthropic(Compatible):
    provider, typed_address, address = "anthropic", "", "https://api.anthropic.com/v1"
    wrong_key = (401, "invalid x-api-key")

    def key_of(self, request, path):
        if path != "/models":
            return super().key_of(request, path)
        require("Authorization" not in request.headers, 401, "Invalid bearer token")
        require(request.headers.get("anthropic-version"), 400, "anthropic-version: header is required")
        return request.headers.get("x-api-key")

    def error(self, status, message):
        return {"type": "error", "error": {"type": "invalid_request_error", "message": message}}

    def models(self):
        return {"data": [{"type": "model", "id": MODEL, "created_at": "2026-02-17T00:00:00Z"}], "has_more": False}


class Gemini(Compatible):
    provider, typed_address, address = "gemini", "", "https://generativelanguage.googleapis.com/v1beta/openai"
    wrong_key = (400, "API key not valid. Please pass a valid API key.")
    signature = {"google": {"thought_signature": "CiQB"}}

    def error(self, status, message):
        return [{"error": {"code": status, "message": message, "status": "INVALID_ARGUMENT"}}]

    def models(self):
        return {"object": "list", "data": [{"id": f"models/{MODEL}", "object": "model", "owned_by": "google"}]}

    def chat(self, body):
        require(all("" not in each.get("enum", ()) for each in within(body.get("tools"))), 400, "enum: cannot be empty")
        for calls in filter(None, (message.get("tool_calls") for message in body["messages"])):
            require(calls[0].get("extra_content") == self.signature, 400, "Function call is missing a signature.")
        reply = super().chat(body)
        for call in reply["choices"][0]["message"].get("tool_calls", ()):
            call["extra_content"] = self.signature
        return reply


class DeepSeek(Compatible):
    def chat(self, body):
        for message in body["messages"]:
            is_whole = "tool_calls" not in message or message.get("reasoning_content") == "Let me see."
            require(is_whole, 400, "The `reasoning_content` in the thinking mode must be passed back to the API.")
        reply = super().chat(body)
        reply["choices"][0]["message"]["reasoning_content"] = "Let me see."
        return reply


class Ollama(Compatible):
    """With a model that has no tool calls."""

    def chat(self, body):
        require("tools" not in body, 400, f"library/{MODEL} does not support tools")
        return super().chat(body)


class Vllm(Compatible):
    window = 16_000

    def error(self, status, message):
        return {"object": "error", "message": message, "code": status}

    def chat(self, body):
        size = len(json.dumps(body).split())
        require(size + body["max_tokens"] <= self.window, 400, "However, the model's context length is only 16000.")
        return super().chat(body)


class LlamaCpp(Compatible):
    """Started without --jinja."""

    def chat(self, body):
        require("tools" not in body, 500, "tools param requires --jinja flag")
        return super().chat(body)


EVERY_KIND = [OpenAI, Azure, AzureWithoutResponses, Anthropic, Gemini, DeepSeek, Ollama, Vllm, LlamaCpp]


@pytest.fixture
def stand_in(db, monkeypatch, settings, allowed_model_servers):
    """Puts a stand-in beneath the real SDK, in place of the network. No socket is opened."""
    from hrassist.ml.llm import client, providers

    def install(kind):
        server = kind()
        transport = httpx2.MockTransport(server)
        monkeypatch.setattr(
            openai, "DefaultHttpxClient", lambda **options: httpx2.Client(transport=transport, **options)
        )
        providers._openai.cache_clear()
        allowed_model_servers.append(transport)
        return server

    settings.MODEL_HOSTS = ["models.test"]
    monkeypatch.setattr(client, "PAUSE_SECONDS", 0)
    yield install
    providers._openai.cache_clear()


@contextmanager
def on_loopback(server):
    """Serves a stand-in over HTTP, for other processes."""

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            content = self.rfile.read(int(self.headers.get("Content-Length", 0)))
            url = server.typed_address + self.path
            reply = server(httpx2.Request(self.command, url, headers=dict(self.headers), content=content))
            self.send_response(reply.status_code)
            self.send_header("Content-Type", "application/json")
            self.end_headers()
            self.wfile.write(reply.content)

        do_POST = do_GET

        def log_message(self, *arguments):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as listener:
        server.typed_address = f"http://127.0.0.1:{listener.server_port}"
        server.address = f"{server.typed_address}/v1"
        threading.Thread(target=listener.serve_forever, args=(0.01,), daemon=True).start()
        try:
            yield server
        finally:
            listener.shutdown()
