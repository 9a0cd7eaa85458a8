"""What a person should know before changing who may read: the present state, and what opens."""

from collections.abc import Iterable, Sequence
from contextlib import suppress

from pydantic import Field
from sqlalchemy import select

from citewell_core.context import Context
from citewell_core.errors import NotSignedIn
from citewell_core.people.actor import load_actor
from citewell_core.people.principals import check_principals, describe_principals
from citewell_core.projects.access import require_project
from citewell_core.projects.records import Member, ProjectRole
from citewell_core.schema import MAX_PAGE_SIZE, Name, Schema
from citewell_core.sources.access import LISTED, inside, readable
from citewell_core.sources.editing import Selection, selected
from citewell_core.sources.inheriting import Limit, ProjectLimits
from citewell_core.sources.records import Source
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
    """New readers for a folder, or else for some sources, or else for a source that is to come."""

    folder: Folder | None = None
    refs: list[Name] = Field(default=[], max_length=MAX_PAGE_SIZE)


class Widening(Schema):
    source_count: int = Field(description="The sources whose restriction is lifted or widened.")
    to: list[str] = Field(description="The names of their new readers. Empty is every member.")
    still_limited_count: int = Field(description="Those that another restriction still limits.")


class AccessPreview(Widening):
    shut_out: list[str] = Field(description="The caller and the project's owners, unless readers.")


def summarise_access(ctx: Context, project_id: str, selection: Selection) -> list[SharedAccess]:
    """Sources with the same restrictions are counted together."""
    groups: dict[str, SharedAccess] = {}
    for source in selected(ctx, project_id, selection):
        access = access_to(ctx.db, source)
        empty = SharedAccess(**dict(access), source_count=0)
        groups.setdefault(access.model_dump_json(), empty).source_count += 1
    return list(groups.values())


def preview_access(ctx: Context, project_id: str, change: AccessChange) -> AccessPreview:
    """Changes nothing, and refuses what the change itself would refuse."""
    sources = _affected(ctx, project_id, change)
    (check_readers if change.folder or change.refs else check_principals)(ctx, change.readers)
    return AccessPreview(
        **dict(widening(ctx, project_id, sources, change.readers, change.folder)),
        shut_out=_shut_out(ctx, project_id, change.readers) if change.readers else [],
    )


def widening(
    ctx: Context,
    project_id: str,
    sources: Iterable[Source],
    readers: list[str],
    folder: str | None = None,
) -> Widening:
    """What opens if these readers replace those of the folder, or else the sources' own."""
    limits = ProjectLimits(ctx.db, project_id)
    on_folder = [limit for limit in limits.on_folders if limit.folder == folder]
    opened, still_limited, newcomers = 0, 0, set[str]()
    for source in sources:
        replaced = on_folder if folder else limits.own(source)
        gaining = _left_out_by(replaced, readers)
        if replaced and (gaining or not readers):
            opened += 1
            still_limited += len(limits.over(source)) > len(replaced)
            newcomers |= gaining
    return Widening(
        source_count=opened, to=_names(ctx, newcomers), still_limited_count=still_limited
    )


def sources_in(ctx: Context, project_id: str, folder: str) -> Sequence[Source]:
    require_project(ctx, project_id, ProjectRole.VIEWER)
    listed = select(Source).where(readable(ctx.actor, project_id), Source.state.in_(LISTED))
    return ctx.db.scalars(listed.where(inside(folder))).all()


def _affected(ctx: Context, project_id: str, change: AccessChange) -> Sequence[Source]:
    require_project(ctx, project_id, ProjectRole.EDITOR)
    if change.folder is None:
        return selected(ctx, project_id, Selection(refs=change.refs)) if change.refs else []
    require_folder(ctx, project_id, change.folder)
    return sources_in(ctx, project_id, change.folder)


def _left_out_by(limits: list[Limit], readers: list[str]) -> set[str]:
    return {reader for reader in readers if any(reader not in each.readers for each in limits)}


def _shut_out(ctx: Context, project_id: str, readers: list[str]) -> list[str]:
    owners = select(Member.user_id).filter_by(project_id=project_id, role=ProjectRole.OWNER)
    people = [ctx.actor]
    for user_id in ctx.db.scalars(owners).all():
        with suppress(NotSignedIn):  # A disabled owner reads nothing anyway.
            people.append(load_actor(ctx.db, user_id))
    out = [one for one in people if not one.is_superuser and one.principals.isdisjoint(readers)]
    return _names(ctx, (f"user:{person.id}" for person in out))


def _names(ctx: Context, principals: Iterable[str]) -> list[str]:
    return sorted(each.name for each in describe_principals(ctx.db, principals))
