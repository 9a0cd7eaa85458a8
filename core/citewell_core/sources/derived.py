"""Who may see what was derived from a source, such as an answer, even once the source is gone."""

from collections.abc import Collection

from sqlalchemy import ColumnElement, Select, SQLColumnExpression, exists, literal, or_, select
from sqlalchemy.orm import Session

from citewell_core.database import upsert
from citewell_core.people.actor import Actor
from citewell_core.sources.access import over_folder, readable
from citewell_core.sources.records import RestrictedTombstone, Restriction, Source, SourceState

RESTRICTED = exists().where(
    Restriction.project_id == Source.project_id,
    or_(Restriction.source_ref == Source.ref, over_folder(Source.folder)),
)
"""A condition on `Source`."""


def shuts_out_of(
    actor: Actor, project_id: str, ref: SQLColumnExpression[str]
) -> ColumnElement[bool]:
    """The actor may not read this source in this project, or it was restricted when deleted."""
    if actor.is_superuser:
        return literal(False)
    hidden = select(Source.ref).where(
        Source.state != SourceState.DELETED, ~readable(actor, project_id)
    )
    return or_(ref.in_(hidden.correlate(None)), ref.in_(select(RestrictedTombstone.source_ref)))


def restricted_among(db: Session, refs: Collection[str] | Select[str]) -> set[str]:
    """Those that are restricted, or were when they were deleted."""
    present = select(Source.ref).where(Source.ref.in_(refs), RESTRICTED)
    deleted = select(RestrictedTombstone.source_ref).where(RestrictedTombstone.source_ref.in_(refs))
    return set(db.scalars(present.union(deleted)))


def leave_tombstones(db: Session, doomed: ColumnElement[bool]) -> None:
    """Call it when the sources that meet this condition are deleted."""
    refs = select(Source.ref).where(doomed, RESTRICTED)
    rows = upsert(db, RestrictedTombstone).from_select(["source_ref"], refs)
    db.execute(rows.on_conflict_do_nothing())
