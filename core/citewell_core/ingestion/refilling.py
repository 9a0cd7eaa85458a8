"""Fills an index from the stored chunks and vectors, with no parsing or embedding."""

from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor

from sqlalchemy import select
from sqlalchemy.orm import Session

from citewell_core.errors import NotFound
from citewell_core.ingestion import builds, indexing
from citewell_core.ingestion.queue import SOURCE_IS_GONE
from citewell_core.ingestion.records import Build, SearchIndex
from citewell_core.installation import Installation
from citewell_core.sources.records import Source

Published = tuple[Source, Build]

_AT_ONCE = 4


def published(db: Session) -> list[Published]:
    """Every build that the serving index must hold, with its source."""
    active = select(Source, Build).join(Build, Build.id == Source.active_build_id)
    return [(source, build) for source, build in db.execute(active.where(~SOURCE_IS_GONE))]


def refill(
    installation: Installation,
    record: SearchIndex,
    wanted: Sequence[Published],
    report: Callable[[int, int], None] = lambda _done, _total: None,
) -> list[str]:
    """Returns the names of the sources whose stored content is missing."""

    def add(source: Source, build: Build) -> str | None:
        try:
            chunks = builds.read_chunks(installation, source.ref, build.id)
            vectors = builds.read_vectors(installation, source.ref, build.id)
        except NotFound:
            return source.name
        indexing.add_to_index(installation, record, source, build, chunks, vectors)
        return None

    incomplete = []
    with ThreadPoolExecutor(_AT_ONCE) as threads:
        for done, name in enumerate(threads.map(lambda pair: add(*pair), wanted), 1):
            report(done, len(wanted))
            if name is not None:
                incomplete.append(name)
    return incomplete
