"""Put a failure of the surroundings into one sentence. A bug is not such a failure, and keeps its traceback."""

import os
import re
from urllib.parse import unquote

from django.core.exceptions import ImproperlyConfigured
from django.db import DatabaseError, OperationalError

from hrassist.errors import Refusal


def explain(error: BaseException) -> str | None:
    # Imported here because they are slow to load and most commands end well.
    from kombu.exceptions import OperationalError as BrokerError
    from redis import RedisError

    if isinstance(error, Refusal | ImproperlyConfigured):
        return str(error)
    if isinstance(error, OperationalError) or type(error) is DatabaseError:
        place = "DATABASE_URL" if os.environ.get("DATABASE_URL", "").strip() else "HRASSIST_DATA_DIR"
        return f"Cannot use the database in {place}: {_cause(error)}."
    if isinstance(error, RedisError | BrokerError):
        return f"Cannot use the Redis server in REDIS_URL: {_cause(error)}."
    if isinstance(error, OSError) and error.filename and error.strerror:
        return f"Cannot use {error.filename}: {error.strerror}."
    return None


def _cause(error: BaseException) -> str:
    text = str(error)
    for variable in ("DATABASE_URL", "REDIS_URL"):
        url = os.environ.get(variable, "")
        for password in re.findall(r"://[^:/]*:(.+)@", url) + re.findall(r"[?&]password=([^&]+)", url):
            for spelling in (password, unquote(password)):
                text = re.sub(rf"(?<!\w){re.escape(spelling)}(?!\w)", "***", text)
    first_line = text.strip().partition("\n")[0]
    return " ".join(first_line.removeprefix("connection failed:").split()).rstrip(".").replace(". ", ": ")
