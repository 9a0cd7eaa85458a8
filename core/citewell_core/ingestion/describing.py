"""A chat model's description, which follows after a source is searchable."""

import logging
from datetime import timedelta

from sqlalchemy import Select, select, update

from citewell_core.database import now
from citewell_core.errors import CitewellError
from citewell_core.ingestion.builds import read_chunks
from citewell_core.ingestion.indexing import relabel
from citewell_core.ingestion.queue import lock_source
from citewell_core.ingestion.records import Revision
from citewell_core.installation import Installation
from citewell_core.providers.completion import Interrupted
from citewell_core.providers.describing import Description, describe_text
from citewell_core.sources.access import is_restricted
from citewell_core.sources.catalogue import catalogue_changed
from citewell_core.sources.records import Source, SourceState

logger = logging.getLogger(__name__)

MAX_TRIES = 3
RETRY_AFTER = timedelta(minutes=10)
_AFTER_A_CHAT = timedelta(seconds=5)
_OPENING_CHUNKS = 60


def due() -> Select[Revision]:
    return select(Revision).where(Revision.describe_at <= now())


def describe_next(installation: Installation) -> bool:
    """Describes one source, and tells whether to go on. A failure only leaves the summary."""
    with installation.transaction() as db:
        revision = db.scalar(due().order_by(Revision.bulk, Revision.describe_at).limit(1))
        if revision is None:
            return False
        tries = revision.describe_tries + 1
        # Putting it off is the claim, and covers a crash as well as a failing model.
        claimed = db.scalar(
            update(Revision)
            .filter_by(id=revision.id, describe_at=revision.describe_at)
            .values(
                describe_tries=tries, describe_at=now() + RETRY_AFTER if tries < MAX_TRIES else None
            )
            .returning(Revision.id)
        )
        source = db.get(Source, revision.source_ref)
        if not claimed or source is None:
            return True
        restricted = is_restricted(db, source)
    try:
        description = _ask_model(installation, source, restricted)
    except Interrupted:
        _postpone(installation, revision, tries - 1)
        return False
    except CitewellError as error:
        logger.warning("Source %s keeps its summary for now: %s", source.ref, error)
        return True
    _save(installation, revision, source, description)
    return True


def _postpone(installation: Installation, revision: Revision, tries: int) -> None:
    """Giving way to a chat is no try. All that are due wait, so that none asks in vain."""
    later = now() + _AFTER_A_CHAT
    with installation.transaction() as db:
        db.execute(update(Revision).where(Revision.describe_at < later).values(describe_at=later))
        own = update(Revision).filter_by(id=revision.id)
        db.execute(own.values(describe_tries=tries, describe_at=later))


def _ask_model(installation: Installation, source: Source, restricted: bool) -> Description | None:
    if (
        source.state != SourceState.READY
        or source.description_by_user
        or not source.active_build_id
    ):
        return None
    opening = read_chunks(installation, source.ref, source.active_build_id)[:_OPENING_CHUNKS]
    text = "\n\n".join([source.name, *(chunk.text for chunk in opening)])
    return describe_text(installation, text, restricted)


def _save(
    installation: Installation, revision: Revision, seen: Source, description: Description | None
) -> None:
    with installation.transaction() as db:
        lock_source(db, seen.ref)
        source = db.get(Source, seen.ref)
        if description and source and source.revision == seen.revision:
            if not source.description_by_user:
                source.description = description.description
            if not source.language_by_user:
                source.language = description.language
            catalogue_changed(db, source.project_id)
        db.execute(update(Revision).filter_by(id=revision.id).values(describe_at=None))
    relabel(installation, seen.ref)
