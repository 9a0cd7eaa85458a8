"""Quick probes of the services that this process depends on."""

from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor

from sqlalchemy import select

from citewell_core import files
from citewell_core.errors import Unavailable
from citewell_core.ingestion.index_choice import require_reachable
from citewell_core.ingestion.indexing import serving
from citewell_core.installation import Installation
from citewell_core.operations.relay import reaching_redis, redis_client
from citewell_core.refusals import REFUSAL_TYPES, as_refusal

FOR_SEARCHES = frozenset({"database", "search"})
"""With these a replica answers searches and chats, so it is worth sending requests to."""
_FOR_UPLOADS = FOR_SEARCHES | {"storage"}


def probe_database(installation: Installation) -> None:
    with installation.transaction() as db:
        db.execute(select(1))


def probe_search(installation: Installation) -> None:
    with installation.transaction() as db:
        index = serving(installation, db).index
    require_reachable(installation, index)


def probe_storage(installation: Installation) -> None:
    files.entries(files.storage_root(installation) / "probe")


def probe_redis(installation: Installation) -> None:
    with reaching_redis():
        installation.shared(redis_client).ping()


def problems(installation: Installation) -> dict[str, str | None]:
    """Each configured part, and why it cannot serve, if it cannot."""

    def problem(probe: Callable[[Installation], None]) -> str | None:
        try:
            probe(installation)
        except REFUSAL_TYPES as error:
            return str(as_refusal(error))
        return None

    probes = {"database": probe_database, "search": probe_search, "storage": probe_storage}
    if installation.settings.redis_url:
        probes["redis"] = probe_redis
    with ThreadPoolExecutor(len(probes)) as threads:  # So that time-outs do not add up.
        return dict(zip(probes, threads.map(problem, probes.values()), strict=True))


def require_ready(installation: Installation) -> dict[str, str]:
    """Raises if searches or uploads cannot be served. Returns the other parts' problems."""
    found = {part: problem for part, problem in problems(installation).items() if problem}
    for part, problem in found.items():
        if part in _FOR_UPLOADS:
            raise Unavailable(problem)
    return found
