"""What a person should know before changing who may read: the present state, and what opens."""

from collections import defaultdict
from collections.abc import Iterable

from pydantic import Field
from sqlalchemy import select
from sqlalchemy.orm import selectinload

from citewell_core.context import Context
from citewell_core.people.principals import describe_principals
from citewell_core.projects.access import require_project
from citewell_core.projects.records import ProjectRole
from citewell_core.schema import MAX_PAGE_SIZE, Name, Schema
from citewell_core.sources.access import LISTED, inside, readable
from citewell_core.sources.editing import Selection, selected
from citewell_core.sources.records import Restriction, Source
from citewell_core.sources.restrictions import (
    ReaderChoice,
    SourceAccess,
    access_to,
    check_readers,
    require_folder,
)
from citewell_core.sources.schemas import Folder


class SharedAccess(SourceAccess):
    source_count: int


class AccessChange(ReaderChoice):
    """New readers for a folder, or else for some sources."""

    folder: Folder | None = None
    refs: list[Name] = Field(default=[], max_length=MAX_PAGE_SIZE)


class Widening(Schema):
    source_count: int = Field(description="The sources whose restriction is lifted or widened.")
    to: list[str] = Field(description="The names of their new readers. Empty is every member.")
    still_limited_count: int = Field(description="Those that another restriction still limits.")


def summarise_access(ctx: Context, project_id: str, selection: Selection) -> list[SharedAccess]:
    """Sources with the same restrictions are counted together."""
    groups: dict[str, SharedAccess] = {}
    for source in selected(ctx, project_id, selection):
        access = access_to(ctx.db, source)
        empty = SharedAccess(**dict(access), source_count=0)
        groups.setdefault(access.model_dump_json(), empty).source_count += 1
    return list(groups.values())


def preview_access(ctx: Context, project_id: str, change: AccessChange) -> Widening:
    """Changes nothing, and refuses what the change itself would refuse."""
    sources = _affected(ctx, project_id, change)
    check_readers(ctx, change.readers)
    in_project = select(Restriction).filter_by(project_id=project_id)
    by_source: dict[str | None, list[Restriction]] = defaultdict(list)
    for restriction in ctx.db.scalars(in_project.options(selectinload(Restriction.readers))):
        by_source[restriction.source_ref].append(restriction)

    opened, still_limited, newcomers = 0, 0, set[str]()
    for source in sources:
        own = by_source[source.ref]
        around = [each for each in by_source[None] if source.folder.startswith(str(each.folder))]
        replaced = (
            [each for each in around if each.folder == change.folder] if change.folder else own
        )
        gaining = _left_out_by(replaced, change.readers)
        if replaced and (gaining or not change.readers):
            opened += 1
            still_limited += len(own) + len(around) > len(replaced)
            newcomers |= gaining
    names = sorted(each.name for each in describe_principals(ctx.db, newcomers))
    return Widening(source_count=opened, to=names, still_limited_count=still_limited)


def _affected(ctx: Context, project_id: str, change: AccessChange) -> Iterable[Source]:
    require_project(ctx, project_id, ProjectRole.EDITOR)
    if change.folder is None:
        return selected(ctx, project_id, Selection(refs=change.refs)) if change.refs else []
    require_folder(ctx, project_id, change.folder)
    listed = select(Source).where(readable(ctx.actor, project_id), Source.state.in_(LISTED))
    return ctx.db.scalars(listed.where(inside(change.folder))).all()


def _left_out_by(restrictions: list[Restriction], readers: list[str]) -> set[str]:
    named = [{reader.principal for reader in each.readers} for each in restrictions]
    return {reader for reader in readers if any(reader not in names for names in named)}
