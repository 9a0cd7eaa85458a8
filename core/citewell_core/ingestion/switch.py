"""The transactions that change what searches see. An index never decides that."""

from dataclasses import dataclass
from datetime import timedelta
from functools import partial

from sqlalchemy import ColumnElement, delete, func, select, update
from sqlalchemy.orm import Session

from citewell_core.database import now
from citewell_core.ingestion.attempt import Attempt
from citewell_core.ingestion.failures import IndexAway, Stopped
from citewell_core.ingestion.indexing import relabel
from citewell_core.ingestion.queue import UNCHANGED, latest_revision, lock_source
from citewell_core.ingestion.records import (
    Build,
    BuildState,
    IndexState,
    Revision,
    SearchIndex,
    Stage,
)
from citewell_core.installation import Installation, after_commit
from citewell_core.providers.connection import enabled_provider, environment_provider
from citewell_core.sources.catalogue import catalogue_changed
from citewell_core.sources.records import Source, SourceState

GRACE = timedelta(seconds=60)
"""How long a replaced build stays in the index, for searches that began before the switch."""


@dataclass(frozen=True, slots=True)
class Outcome:
    description: str | None  # None keeps the present one.
    language: str | None
    wants_description: bool  # From a chat model.
    page_count: int | None
    warnings: list[str]
    same_text: bool  # As the build that searches see.

    def labels_for(self, source: Source) -> tuple[str, str]:
        """The description and language, of which the user's own come first."""
        return (
            source.description
            if source.description_by_user or self.description is None
            else self.description,
            source.language if source.language_by_user or self.language is None else self.language,
        )


def switch(attempt: Attempt, outcome: Outcome) -> None:
    """Makes the attempt's build the one that searches see, or stages it for `reindex`."""
    installation = attempt.installation
    with installation.transaction() as db:
        index_state = lock_index(db, attempt.index.id)
        lock_source(db, attempt.source.ref)
        attempt.require_wanted(db)
        source = db.get_one(Source, attempt.source.ref)
        revision = db.get_one(Revision, attempt.revision.id)
        if source.revision > revision.number:
            raise Stopped("A later revision of this source was published first.")
        is_staged = index_state is IndexState.BUILDING and attempt.is_rebuild
        if index_state is not IndexState.SERVING and not is_staged:
            raise IndexAway("The embedding model changed meanwhile, so it will be embedded again.")
        build = db.merge(attempt.build)
        revision.run_id = attempt.lease.run_id
        retire(db, Build.source_ref == source.ref, Build.state == BuildState.STAGED)
        if is_staged:
            build.state = BuildState.STAGED
            return
        if revision.finished_at is None:
            revision = _to_publish(db, source, revision, outcome)
            build.revision_id = revision.id
        activate(db, source, revision, build)
        _record(source, revision, outcome)
        if outcome.wants_description and _can_describe(installation, db, source):
            revision.describe_at, revision.describe_tries = now(), 0
        catalogue_changed(db, source.project_id)
        labels = source.name, source.description, source.language
        if labels != (build.name, build.description, build.language):
            after_commit(db, partial(relabel, installation, source.ref))


def activate(db: Session, source: Source, revision: Revision, build: Build) -> None:
    if source.active_build_id:
        retire(db, Build.id == source.active_build_id)
    build.state = BuildState.ACTIVE
    revision.build_id = source.active_build_id = build.id
    source.revision = revision.number
    source.chunk_count = build.chunk_count


def retire(db: Session, *which: ColumnElement[bool]) -> None:
    db.execute(update(Build).where(*which).values(state=BuildState.RETIRED, sweep_at=now() + GRACE))


def lock_index(db: Session, index_id: str) -> IndexState | None:
    """Orders switches against the change of the serving index."""
    touch = update(SearchIndex).filter_by(id=index_id).values(state=SearchIndex.state)
    return db.scalar(touch.returning(SearchIndex.state))


def _to_publish(db: Session, source: Source, revision: Revision, outcome: Outcome) -> Revision:
    """A page that turned out unchanged makes no revision: the build goes to the current one."""
    if source.problem and latest_revision(db, source.ref) is revision:
        source.problem = None
    if not (revision.url and outcome.same_text):
        return revision
    same_page = {"source_ref": source.ref, "url": revision.url}
    current = db.scalar(select(Revision).filter_by(**same_page, number=source.revision))
    if current is None or current.content_hash != revision.content_hash:
        return revision
    # The fetches that failed meanwhile are settled, and no longer offer a retry.
    failed = delete(Revision).filter_by(**same_page, stage=Stage.FAILED)
    db.execute(failed.where(Revision.number.between(current.number, revision.number)))
    lowest = db.scalar(select(func.min(Revision.number)).filter_by(source_ref=source.ref))
    revision.number = min(lowest or 0, 0) - 1
    revision.stage, revision.progress, revision.message = Stage.FINISHED, None, UNCHANGED
    revision.finished_at = now()
    current.run_id = revision.run_id
    return current


def _record(source: Source, revision: Revision, outcome: Outcome) -> None:
    source.description, source.language = outcome.labels_for(source)
    source.page_count = revision.page_count = outcome.page_count
    revision.warnings = outcome.warnings
    if revision.finished_at is None:
        revision.stage, revision.progress = Stage.FINISHED, None
        revision.message = " ".join(outcome.warnings) or None
        revision.finished_at = source.updated_at = now()
        source.filename = source.filename and revision.filename
        if revision.url:
            source.url, source.live = revision.url, False
        if source.state is SourceState.PENDING:
            source.state = SourceState.READY


def _can_describe(installation: Installation, db: Session, source: Source) -> bool:
    if source.description_by_user:
        return False
    return bool(environment_provider(installation) or enabled_provider(db))
