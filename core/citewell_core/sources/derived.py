"""Who may see what was derived from a source, such as an answer, even once the source is gone."""

from collections.abc import Collection

from sqlalchemy import (
    ColumnElement,
    CompoundSelect,
    Select,
    SQLColumnExpression,
    exists,
    literal,
    or_,
    select,
    union_all,
)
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


def closed_refs(
    actor: Actor, project_id: str, only: SQLColumnExpression[str] | None = None
) -> CompoundSelect[str]:
    """The sources that the actor may not read in this project, or that were restricted when
    deleted. `only` is a column of an enclosing query, to look up instead of listing them all."""
    hidden = select(Source.ref).where(
        Source.state != SourceState.DELETED, ~readable(actor, project_id)
    )
    deleted = select(RestrictedTombstone.source_ref)
    if only is not None:
        hidden = hidden.where(Source.ref == only)
        deleted = deleted.where(RestrictedTombstone.source_ref == only)
    return union_all(hidden.correlate_except(Source), deleted.correlate_except(RestrictedTombstone))


def shuts_out_of(
    actor: Actor, project_id: str, ref: SQLColumnExpression[str]
) -> ColumnElement[bool]:
    return literal(False) if actor.is_superuser else closed_refs(actor, project_id, ref).exists()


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
