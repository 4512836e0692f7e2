import secrets
from typing import Any

from django.conf import settings
from django.core.management.base import BaseCommand

from hrassist.errors import Refusal
from hrassist.ml.llm import client, dialects
from hrassist.ml.llm.replies import ModelFailure, Reply

TOOL = {
    "type": "function",
    "function": {
        "name": "report",
        "description": "Report the code word.",
        "parameters": {"type": "object", "properties": {"word": {"type": "string"}}, "required": ["word"]},
    },
}
# Each of these words is one token in common tokenizers.
FILLER, FILLER_TOKENS = " the day is long and the road is wide .", 10
# The rest of the window is for the chat template and the reply.
FILLED_SHARE = 0.9
WIDEN = (
    "Give the model a larger window (llama-server: --ctx-size; Ollama: OLLAMA_CONTEXT_LENGTH; vLLM: --max-model-len) "
    "or lower HRASSIST_MODEL_CONTEXT_TOKENS."
)


class Command(BaseCommand):
    help = "Try the language model's connection, tool calls and context size, and say what to fix."

    def handle(self, *args: Any, **options: Any) -> None:
        # Nothing else can work without a connection.
        self.stdout.write(f"Connection: {_connection()}")
        failed = []
        for name, check in (("Tool calls", _tool_calls), ("Context size", _context_size)):
            try:
                self.stdout.write(f"{name}: {check()}")
            except Refusal as refusal:
                self.stdout.write(f"{name}: failed. {refusal}")
                failed.append(name.lower())
        if failed:
            raise Refusal(f"The model is not ready. Fix: {', '.join(failed)}.")
        self.stdout.write("The model is ready.")


def _ask(prompt: str, *tools: Any) -> Reply:
    try:
        return client.complete_regardless([{"role": "user", "content": prompt}], list(tools))
    except ModelFailure as failure:
        raise Refusal(str(failure)) from None


def _connection() -> str:
    reply = _ask("Reply with the one word: ready")
    return f"ok. {settings.MODEL} answered in {reply.exchanges[-1].ms:,} ms."


def _tool_calls() -> str:
    word = _code_word()
    reply = _ask(f"The code word is {word}. Call the tool `report` with it.", TOOL)
    has_tools = dialects.current().has_tools
    if any(call.name == "report" and word in call.arguments for call in reply.calls):
        return "ok." if has_tools else "ok, through JSON output."
    advice = "Set HRASSIST_MODEL_TOOLS=json, or choose" if has_tools else "Choose"
    raise Refusal(f"The model did not make the call that it was asked for. {advice} a model trained for tool calls.")


def _context_size() -> str:
    word, window = _code_word(), settings.MODEL_CONTEXT_TOKENS
    tokens = int(window * FILLED_SHARE)
    filler = FILLER * (tokens // FILLER_TOKENS)
    reply = _ask(f"The code word is {word}.\n{filler}\nWhat is the code word? Reply with it alone.")
    read = reply.spend.input_tokens // reply.spend.model_calls
    # Some servers keep the start and cut the middle, which only their count shows.
    if 0 < read < tokens * FILLED_SHARE:
        raise Refusal(f"The server read {read:,} of about {tokens:,} tokens, so it cuts prompts short. {WIDEN}")
    if word in reply.text.lower():
        return f"ok. The model recalled the start of a prompt of about {tokens:,} tokens; the window is {window:,}."
    if read:
        raise Refusal(f"The server read {read:,} tokens, but the model lost their start. Choose a stronger model.")
    raise Refusal(f"The model did not recall the start of the prompt, so the server may have cut it off. {WIDEN}")


def _code_word() -> str:
    return f"{secrets.choice(('amber', 'maple', 'otter', 'violet'))}{secrets.randbelow(900) + 100}"
