"""Restrictions that a sync set because it could not tell, and that wait for a person's answer."""

from pydantic import Field
from sqlalchemy import ColumnElement, and_, delete, func, or_, select, update

from citewell_core.context import Context
from citewell_core.projects.access import require_project
from citewell_core.projects.records import ProjectRole
from citewell_core.schema import MAX_PAGE_SIZE, Name, Schema
from citewell_core.sources.access import LISTED, inside, readable, require_source
from citewell_core.sources.catalogue import catalogue_changed
from citewell_core.sources.records import Restriction, Source, SourceState
from citewell_core.sources.restrictions import list_folder_readers, require_folder
from citewell_core.sources.schemas import Folder

_LISTED = 200


class HiddenFolder(Schema):
    folder: str
    source_count: int


class HiddenSource(Schema):
    ref: str
    name: str
    folder: str


class Unconfirmed(Schema):
    folders: list[HiddenFolder]
    sources: list[HiddenSource] = Field(description="The first 200.")
    count: int = Field(description="All the folders and sources.")


class AccessAnswer(Schema):
    keep: bool = Field(description="Keep the sync's restrictions on these, or else lift them.")
    refs: list[Name] = Field(default=[], max_length=MAX_PAGE_SIZE)
    folders: list[Folder] = Field(default=[], max_length=MAX_PAGE_SIZE)


def list_unconfirmed(ctx: Context, project_id: str, below: str = "/") -> Unconfirmed:
    """Those that the caller may read, and so may answer for."""
    require_project(ctx, project_id, ProjectRole.EDITOR)
    waiting = Restriction.project_id == project_id, Restriction.unconfirmed
    listed = readable(ctx.actor, project_id), Source.state.in_(LISTED), inside(below)

    def count(which: ColumnElement[bool]) -> int:
        return ctx.db.execute(select(func.count(Source.ref)).where(*listed, which)).scalar_one()

    on_folders = select(Restriction.folder).where(*waiting, Restriction.source_ref.is_(None))
    visible = {entry.folder for entry in list_folder_readers(ctx, project_id)}
    folders = sorted(
        f for f in visible & {*ctx.db.scalars(on_folders)} if f and f.startswith(below)
    )
    is_waiting = Source.ref.in_(select(Restriction.source_ref).where(*waiting))
    sources = select(Source).where(*listed, is_waiting).order_by(Source.folder, Source.name)
    return Unconfirmed(
        folders=[HiddenFolder(folder=each, source_count=count(inside(each))) for each in folders],
        sources=[*map(HiddenSource.model_validate, ctx.db.scalars(sources.limit(_LISTED)))],
        count=len(folders) + count(is_waiting),
    )


def answer_unconfirmed(ctx: Context, project_id: str, answer: AccessAnswer) -> None:
    """Restrictions that people set, or that certainly moved with a file, stay either way."""
    require_project(ctx, project_id, ProjectRole.EDITOR)
    for ref in answer.refs:
        require_source(ctx, project_id, ref, states=tuple(SourceState))
    for folder in answer.folders:
        require_folder(ctx, project_id, folder)
    on_folders = and_(Restriction.source_ref.is_(None), Restriction.folder.in_(answer.folders))
    chosen = or_(Restriction.source_ref.in_(answer.refs), on_folders)
    change = update(Restriction).values(unconfirmed=False) if answer.keep else delete(Restriction)
    ctx.db.execute(change.filter_by(project_id=project_id, unconfirmed=True).where(chosen))
    catalogue_changed(ctx.db, project_id)
