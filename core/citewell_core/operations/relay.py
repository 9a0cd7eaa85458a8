"""Redis, which carries messages between processes and holds nothing that must be kept."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING

from citewell_core.errors import Unavailable
from citewell_core.installation import Installation
from citewell_core.settings import reveal

if TYPE_CHECKING:
    from redis import Redis

_WAIT_SECONDS = 2


def redis_client(installation: Installation) -> "Redis":
    from redis import Redis
    from redis.backoff import NoBackoff
    from redis.retry import Retry

    return Redis.from_url(
        reveal(installation.settings.redis_url) or "",
        socket_connect_timeout=_WAIT_SECONDS,
        socket_timeout=_WAIT_SECONDS,
        retry=Retry(NoBackoff(), 1),  # For a connection that broke while it was idle.
    )


@contextmanager
def reaching_redis() -> Iterator[None]:
    from kombu.exceptions import OperationalError
    from redis import RedisError

    try:
        yield
    except (RedisError, OperationalError) as error:
        raise Unavailable(f"Redis is not available. {error}") from error
