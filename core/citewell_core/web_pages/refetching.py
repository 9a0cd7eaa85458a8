"""The scheduled check of pages that are due. Only a page whose text changed is ingested."""

import logging
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from typing import Literal

from sqlalchemy import Select, exists, select, update
from sqlalchemy.orm import Session

from citewell_core.database import now
from citewell_core.fetching.errors import FetchFailed
from citewell_core.ingestion.queue import IS_OPEN, SOURCE_IS_GONE, add_revision, lock_source
from citewell_core.ingestion.records import Revision
from citewell_core.installation import Installation
from citewell_core.sources.records import Source, SourceState
from citewell_core.web_pages.download import filename_for
from citewell_core.web_pages.fetching import RETRY_AFTER, fetch_page, record_check
from citewell_core.web_pages.records import WebPage

logger = logging.getLogger(__name__)

Outcome = Literal["changed", "unchanged", "problem"]

_AT_ONCE = 4
_ROUND_SECONDS = 20  # A round occupies a worker, which uploads may be waiting for.
_AT_REST = (
    Source.state == SourceState.READY,
    ~Source.live,
    ~SOURCE_IS_GONE,
    ~exists().where(Revision.source_ref == Source.ref, IS_OPEN),
)


def any_due(installation: Installation) -> bool:
    with installation.transaction() as db:
        return db.scalar(_next_due()) is not None


def refetch_due(installation: Installation) -> Counter[Outcome]:
    """One round. Pages that it does not reach stay due for the next."""
    end = time.monotonic() + _ROUND_SECONDS

    def work(_: int) -> Counter[Outcome]:
        outcomes: Counter[Outcome] = Counter()
        while time.monotonic() < end and (source := _claim(installation)):
            try:
                outcomes[_refetch(installation, source)] += 1
            except Exception:  # One page must not stop the rest; its claim runs out by itself.
                logger.exception("Could not check the web page of source %s", source.ref)
                outcomes["problem"] += 1
        return outcomes

    with ThreadPoolExecutor(_AT_ONCE) as threads:
        return sum(threads.map(work, range(_AT_ONCE)), Counter())


def _next_due() -> Select[Source]:
    due = select(Source).join(WebPage).where(WebPage.next_fetch_at <= now(), *_AT_REST)
    return due.order_by(WebPage.next_fetch_at).limit(1)


def _claim(installation: Installation) -> Source | None:
    """Puts a page off, so that no other round takes it and a crash only delays it."""
    with installation.transaction() as db:
        while source := db.scalar(_next_due()):
            claim = update(WebPage).filter_by(source_ref=source.ref)
            claim = claim.where(WebPage.next_fetch_at <= now())
            if db.scalar(
                claim.values(next_fetch_at=now() + RETRY_AFTER).returning(WebPage.source_ref)
            ):
                return source
    return None


def _refetch(installation: Installation, source: Source) -> Outcome:
    try:
        fetched = fetch_page(installation, source, str(source.url), keep_restored=True)
    except FetchFailed as failure:
        with installation.transaction() as db:
            if _is_untouched(db, source):
                record_check(db, source.ref, failure)
        return "problem"
    with installation.transaction() as db:
        if not _is_untouched(db, source):
            return "unchanged"
        record_check(db, source.ref, fetched)
        if not fetched.changed:
            return "unchanged"
        add_revision(
            installation,
            db,
            source,
            fetched.original,
            filename_for(str(source.url)),
            created_by=None,
            bulk=True,
            url=source.url,
        )
    return "changed"


def _is_untouched(db: Session, source: Source) -> bool:
    """Whatever a person did to the source during the fetch comes first."""
    lock_source(db, source.ref)
    same = select(Source.ref).filter_by(ref=source.ref, revision=source.revision)
    return db.scalar(same.where(*_AT_REST)) is not None
