"""Finding out what a server offers, by trying it with made-up prompts. No employee waits for this."""

import secrets
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from django.conf import settings

from hrassist.ml.llm import client
from hrassist.ml.llm.client import CallFailure
from hrassist.ml.llm.dialects import Dialect
from hrassist.ml.llm.faults import Fault, Reach
from hrassist.ml.llm.replies import Reply
from hrassist.ml.llm.servers import Server

LIMITS = ("max_completion_tokens", "max_tokens", "")
FORMATS = ("json_schema", "json_object", "")
# Each of these words is one token in common tokenizers.
FILLER, FILLER_TOKENS = " the day is long and the road is wide .", 10
# The rest of the window is for the chat template and the reply.
FILLED_SHARE = 0.85
READ_SHARE = 0.9
WIDEN = (
    "Give the model a larger window (llama-server: --ctx-size; Ollama: OLLAMA_CONTEXT_LENGTH; vLLM: --max-model-len) "
    "or lower HRASSIST_MODEL_CONTEXT_TOKENS."
)


def _tool(name: str, description: str, argument: str) -> dict[str, Any]:
    parameters = {"type": "object", "properties": {argument: {"type": "string"}}, "required": [argument]}
    return {"type": "function", "function": {"name": name, "description": description, "parameters": parameters}}


TOOLS = [_tool("look_up", "Gives the code word of a room.", "room"), _tool("report", "Reports a code word.", "word")]


def with_connection(server: Server) -> Server:
    """The server, with the first dialect in which it answers a plain request."""
    usual = server.usual_dialect
    limits = dict.fromkeys([usual.limit, *LIMITS])
    chat = [replace(usual, uses_responses=False, limit=limit) for limit in limits]
    failures = []
    for dialect in dict.fromkeys([usual, *chat]):
        trial = replace(server, dialect=dialect)
        try:
            client.ask(trial, [_said("Reply with the one word: ready")], [])
            return trial
        except CallFailure as failure:
            if _holds_in_every_dialect(failure.fault):
                raise
            failures.append(failure)
    raise failures[0]


def with_tools(server: Server) -> Server:
    """The connected server, with the first dialect in which it calls a tool and then uses the result."""
    failures = []
    for dialect in _ways_to_call_tools(server.dialect or server.usual_dialect):
        try:
            return _play_a_tool_round(replace(server, dialect=dialect))
        except CallFailure as failure:
            if _holds_in_every_dialect(failure.fault):
                raise
            failures.append(failure)
    raise failures[0]


def check_context_size(server: Server) -> int:
    """Returns the tokens of the prompt whose start the model recalled. Some servers cut a long one without a word."""
    word, tokens = _code_word(), int(settings.MODEL_CONTEXT_TOKENS * FILLED_SHARE)
    filler = FILLER * (tokens // FILLER_TOKENS)
    prompt = f"The code word is {word}.\n{filler}\nWhat is the code word? Reply with it alone."
    reply = client.ask(server, [_said(prompt)], [])
    read = reply.spend.input_tokens // reply.spend.model_calls
    # Some servers keep the start and cut the middle, which only their count shows.
    if 0 < read < tokens * READ_SHARE:
        raise _failure(f"The server read {read:,} of about {tokens:,} tokens, so it cuts prompts short. {WIDEN}")
    if word in reply.text.lower():
        return tokens
    if read:
        raise _failure(f"The server read {read:,} tokens, but the model lost their start. Choose a stronger model.")
    raise _failure(f"The model did not recall the start of the prompt, so the server may have cut it off. {WIDEN}")


def _holds_in_every_dialect(fault: Fault) -> bool:
    # A server that lacks an API or a feature says so with one of these.
    return fault.reach is Reach.SERVER and fault.status not in (404, 501)


def _ways_to_call_tools(dialect: Dialect) -> Iterator[Dialect]:
    if dialect.has_tools:
        yield dialect
    if settings.MODEL_TOOLS != "native":
        for name in FORMATS[FORMATS.index(dialect.format) :]:
            yield replace(dialect, uses_responses=False, has_tools=False, format=name)


def _play_a_tool_round(server: Server) -> Server:
    messages = [_said("Call the tool `look_up` for the room `attic`. Then call `report` with the code word it gives.")]
    first = client.ask(server, messages, TOOLS)
    if not (call := next((call for call in first.calls if call.name == "look_up"), None)):
        raise _failure("The model did not make the call that it was asked for. Choose one trained for tool calls.")
    word, function = _code_word(), {"name": call.name, "arguments": call.arguments}
    made = [{"id": "call00001", "type": "function", "function": function}]
    messages += [
        {"role": "assistant", "content": "", "tool_calls": made, "carried": first.carried},
        {"role": "tool", "tool_call_id": "call00001", "content": f"The code word is {word}."},
    ]
    if not _mentions(client.ask(server, messages, TOOLS), word):
        raise _failure("The model did not use the result of its tool call. Choose one trained for tool calls.")
    dialect = server.dialect or server.usual_dialect
    return replace(server, dialect=replace(dialect, signs_calls=dialect.signs_calls or bool(first.carried)))


def _mentions(reply: Reply, word: str) -> bool:
    return any(word in text.lower() for text in (reply.text, *(call.arguments for call in reply.calls)))


def _said(text: str) -> dict[str, Any]:
    return {"role": "user", "content": text}


def _failure(cause: str) -> CallFailure:
    return CallFailure(Fault(cause))


def _code_word() -> str:
    return f"{secrets.choice(('amber', 'maple', 'otter', 'violet'))}{secrets.randbelow(900) + 100}"
