"""The one rule for who may see a source: project membership plus every restriction on it."""

from collections.abc import Collection

from sqlalchemy import ColumnElement, and_, exists, func, literal, or_, select
from sqlalchemy.orm import QueryableAttribute, Session

from citewell_core.context import Context
from citewell_core.errors import NotFound
from citewell_core.people.actor import Actor
from citewell_core.projects.access import require_project
from citewell_core.projects.records import ProjectRole
from citewell_core.sources.records import Reader, Restriction, Source, SourceState

LISTED = (SourceState.PENDING, SourceState.READY)


def readable(actor: Actor, project_id: str) -> ColumnElement[bool]:
    """A condition on `Source`. The caller checks membership with `require_project`."""
    present = and_(Source.project_id == project_id, Source.state != SourceState.DELETED)
    if actor.is_superuser:
        return present
    shut = and_(Restriction.project_id == project_id, shuts_out(actor))
    shut_sources = select(Restriction.source_ref).where(shut, Restriction.source_ref.is_not(None))
    shut_folder = exists().where(shut, over_folder(Source.folder))
    return and_(present, Source.ref.not_in(shut_sources), ~shut_folder)


def require_source(
    ctx: Context,
    project_id: str,
    ref: str,
    least: ProjectRole = ProjectRole.VIEWER,
    states: Collection[SourceState] = LISTED,
) -> Source:
    """A hidden source gets the same answer as one that never existed."""
    require_project(ctx, project_id, least)
    source = ctx.db.scalar(
        select(Source).where(
            Source.ref == ref, Source.state.in_(states), readable(ctx.actor, project_id)
        )
    )
    if source is None:
        raise NotFound(f"There is no source {ref!r} in this project.")
    return source


def is_restricted(db: Session, source: Source) -> bool:
    return bool(db.scalar(select(exists().where(over_source(source)))))


def shuts_out(actor: Actor) -> ColumnElement[bool]:
    """A condition on `Restriction`: none of its readers is the actor."""
    if actor.is_superuser:
        return literal(False)
    return ~Restriction.readers.any(Reader.principal.in_(actor.principals))


def over_folder(folder: QueryableAttribute[str] | str) -> ColumnElement[bool]:
    """A condition on `Restriction`: it is set on this folder or on one around it."""
    # Not LIKE, which ignores letter case on SQLite and reads "_" in a name as a wildcard.
    start = func.substr(folder, 1, func.length(Restriction.folder))
    return and_(Restriction.source_ref.is_(None), start == Restriction.folder)


def over_source(source: Source) -> ColumnElement[bool]:
    """A condition on `Restriction`: it applies to this source."""
    return and_(
        Restriction.project_id == source.project_id,
        or_(Restriction.source_ref == source.ref, over_folder(source.folder)),
    )


def inside(folder: str) -> ColumnElement[bool]:
    """A condition on `Source`: it is in this folder or below it."""
    return func.substr(Source.folder, 1, len(folder)) == folder
