"""The JSON log: one object a line, with the run's id and without personal data.

An exception's message or a library's can quote a question, a name or a one-time link, and no pattern finds them all.
So text is written only when it is known to be the program's own.
"""

import json
import logging
import sys
import threading
import traceback
import uuid
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from datetime import UTC, datetime
from functools import lru_cache
from pathlib import Path
from typing import Any

WITHHELD = "[withheld]"
OWN_PACKAGES = ("hrassist", "agents", "policies")
# Their messages are fixed sentences about the installation. Named, because logging is set up before the apps load.
IMPERSONAL_ERRORS = {
    "hrassist.ml.encoders.errors.ModelUnavailable",
    "hrassist.ml.encoders.errors.UnsupportedModel",
    "hrassist.ml.llm.replies.ModelFailure",
    "hrassist.system.mail.transport.Undelivered",
}
MAX_CAUSES = 5
MAX_FRAMES = 40

_run_id: ContextVar[str] = ContextVar("run_id", default="")


@contextmanager
def about_run(run_id: uuid.UUID | str) -> Iterator[None]:
    """Whatever is logged within the block carries this id, and so does an exception that leaves it."""
    token = _run_id.set(str(run_id))
    try:
        yield
    except Exception as error:
        vars(error)["run_id"] = str(run_id)
        raise
    finally:
        _run_id.reset(token)


def capture_the_rest() -> None:
    """Send warnings and uncaught exceptions to the log. Python would print them itself, with their messages."""

    def report(error: BaseException | None) -> None:
        if not isinstance(error, SystemExit):
            logging.getLogger(__name__).error("An exception was not caught.", exc_info=error)

    logging.captureWarnings(True)
    sys.excepthook = lambda kind, error, trace: report(error)
    sys.unraisablehook = lambda details: report(details.exc_value)
    threading.excepthook = lambda details: report(details.exc_value)


class JsonFormatter(logging.Formatter):
    def format(self, record: logging.LogRecord) -> str:
        error = record.exc_info[1] if record.exc_info else None
        match = getattr(getattr(record, "request", None), "resolver_match", None)
        entry = {
            "time": datetime.fromtimestamp(record.created, UTC).isoformat(timespec="milliseconds"),
            "level": record.levelname.lower(),
            "logger": record.name,
            "message": _message(record),
            "source": f"{record.filename}:{record.lineno}",
            "run_id": _run_id.get() or getattr(error, "run_id", ""),
            # The pattern, because the path itself may hold a secret or an employee's id.
            "route": getattr(match, "route", ""),
            "exceptions": list(_causes(error)),
        }
        return json.dumps({key: value for key, value in entry.items() if value}, default=str)


def _message(record: logging.LogRecord) -> str:
    is_ours = record.name.partition(".")[0] in OWN_PACKAGES
    template = _value(record.msg, is_ours) if is_ours else record.msg
    # A library may have put values into the text already. Text that stands in its source file has none.
    if not isinstance(template, str) or not (is_ours or template in _source(record.pathname)):
        return WITHHELD
    with suppress(TypeError, ValueError, KeyError):
        if isinstance(record.args, Mapping):
            return template % {key: _value(value, is_ours) for key, value in record.args.items()}
        if record.args:
            return template % tuple(_value(value, is_ours) for value in record.args)
    return template


def _value(value: object, is_ours: bool) -> object:
    if isinstance(value, BaseException):
        return str(value) if _is_impersonal(value) else type(value).__name__
    if not is_ours:
        return WITHHELD
    if isinstance(value, str):
        handled = sys.exception()
        return type(handled).__name__ if handled and _quotes(value, handled) else value
    return value if value is None or isinstance(value, int | float | uuid.UUID) else WITHHELD


def _quotes(text: str, error: BaseException) -> bool:
    said = (str(error), str(getattr(error, "filename", None) or ""))
    return not _is_impersonal(error) and any(words and words in text for words in said)


def _is_impersonal(error: BaseException) -> bool:
    return any(_name(kind) in IMPERSONAL_ERRORS for kind in type(error).__mro__)


def _causes(error: BaseException | None) -> Iterator[dict[str, Any]]:
    for _ in range(MAX_CAUSES):
        if error is None:
            return
        frames = [
            f"{frame.f_globals.get('__name__')}:{line} in {frame.f_code.co_name}"
            for frame, line in traceback.walk_tb(error.__traceback__)
        ]
        code = getattr(error, "sqlstate", None) or getattr(error, "errno", None)
        yield {"type": _name(type(error)), **({"code": code} if code else {}), "frames": frames[-MAX_FRAMES:]}
        error = error.__cause__ or (None if error.__suppress_context__ else error.__context__)


def _name(kind: type) -> str:
    return f"{kind.__module__}.{kind.__qualname__}".removeprefix("builtins.")


@lru_cache(maxsize=32)
def _source(path: str) -> str:
    try:
        return Path(path).read_text("utf-8", errors="replace")
    except OSError:
        return ""
