from django.conf import settings
from redis import Redis
from redis.backoff import NoBackoff
from redis.exceptions import MovedError, RedisError
from redis.retry import Retry

TIMEOUT_SECONDS = 3
SHARDED = (
    "it is a cluster that sends clients from node to node, which Celery cannot follow; "
    "use an unclustered server, or one behind a single endpoint, such as Azure's Enterprise clustering policy"
)


def ping() -> None:
    """Raise a RedisError if REDIS_URL is set and does not answer."""
    if settings.REDIS_URL:
        with Redis.from_url(
            settings.REDIS_URL,
            socket_connect_timeout=TIMEOUT_SECONDS,
            socket_timeout=TIMEOUT_SECONDS,
            retry=Retry(NoBackoff(), 0),
        ) as client:
            try:
                # Unlike PING, this also fails on a node of a cluster that does not hold our keys.
                client.exists(settings.REDIS_KEY_PREFIX)
            except MovedError:
                raise RedisError(SHARDED) from None
