"""The records' side of `reindex`: a second index fills up, and then takes over all at once."""

from collections.abc import Collection

from sqlalchemy import Select, and_, select, update

from citewell_core.ingestion import indexing
from citewell_core.ingestion.queue import SOURCE_IS_GONE
from citewell_core.ingestion.records import Build, BuildState, IndexState, Revision, SearchIndex
from citewell_core.ingestion.switch import activate, lock_index, retire
from citewell_core.installation import Installation
from citewell_core.sources.catalogue import catalogue_changed
from citewell_core.sources.records import Source


def begin(installation: Installation) -> tuple[str, list[str]]:
    """The index for the configured model, and the sources that it needs."""
    target = indexing.configured_index(installation, IndexState.BUILDING)
    with installation.transaction() as db:
        serving = indexing.index_to_fill(installation, db, None)
        others = SearchIndex.id.not_in([serving.id, target.id])
        db.execute(update(SearchIndex).where(others).values(state=IndexState.RETIRED))
        retire(db, Build.state == BuildState.STAGED, Build.index_id != target.id)
        if serving.id != target.id:
            indexing.save_index(db, target)
        rows = db.execute(_published_with_staged(target.id))
        return target.id, [source.ref for source, _, staged in rows if staged is None]


def finish(installation: Installation, index_id: str, failed: Collection[str]) -> list[str]:
    """Lets the index serve if it is complete. Otherwise, returns the sources that it lacks."""
    with installation.transaction() as db:
        serving_id = indexing.serving_index(installation, db).id
        lock_index(db, serving_id)
        rows = db.execute(_published_with_staged(index_id)).all()
        if serving_id == index_id:  # The same model: each source has switched by itself.
            return sorted({source.ref for source, _, _ in rows}.intersection(failed))
        if missing := [source.ref for source, _, staged in rows if staged is None]:
            return missing
        for source, revision, staged in rows:
            activate(db, source, revision, staged)
        for project_id in sorted({source.project_id for source, _, _ in rows}):
            catalogue_changed(db, project_id)
        db.get_one(SearchIndex, serving_id).state = IndexState.RETIRED
        db.get_one(SearchIndex, index_id).state = IndexState.SERVING
    return []


def _published_with_staged(index_id: str) -> Select[Source, Revision, Build]:
    """Each published source, its revision, and that revision's staged build if it has one."""
    is_staged = and_(
        Build.revision_id == Revision.id,
        Build.index_id == index_id,
        Build.state == BuildState.STAGED,
    )
    return (
        select(Source, Revision, Build)
        .join_from(Source, Revision, Revision.build_id == Source.active_build_id)
        .outerjoin(Build, is_staged)
        .where(~SOURCE_IS_GONE)
        .order_by(Revision.size.desc())
    )
