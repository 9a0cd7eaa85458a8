"""Works out which builds a search may see, before anything is ranked."""

import threading
from collections.abc import Collection, Iterator
from typing import NamedTuple

from cachetools import LRUCache
from pydantic import Field
from sqlalchemy import ColumnElement, case, or_, select

from citewell_core.context import Context
from citewell_core.installation import Installation
from citewell_core.schema import MAX_PAGE_SIZE, Moment, Name, Schema
from citewell_core.sources.access import inside, readable
from citewell_core.sources.catalogue import catalogue_version
from citewell_core.sources.listing import tagged
from citewell_core.sources.records import Source, SourceState, SourceType
from citewell_core.sources.schemas import Folder, Tags
from citewell_knowledge.index.types import Scope

_CACHED_BUILDS = 500_000
_LIVE_REF = case((Source.live, Source.ref))


class SourceFilter(Schema):
    """A source must pass every field that is given, by matching any of that field's values."""

    refs: list[Name] | None = Field(default=None, max_length=MAX_PAGE_SIZE)
    tags: Tags = []
    types: list[Name] = Field(
        default=[], max_length=50, description='"file", "url", or an extension such as "pdf".'
    )
    folder: Folder | None = None
    updated_from: Moment | None = Field(default=None, description="UTC unless a zone is given.")
    updated_before: Moment | None = None


class Reach(NamedTuple):
    stored: Scope
    live_refs: list[str]


class _Scopes:
    def __init__(self, _installation: Installation) -> None:
        self.lock = threading.Lock()
        self.by_project: dict[str, tuple[str | None, LRUCache[object, Reach]]] = {}

    def current(self, project_id: str, version: str | None) -> LRUCache[object, Reach]:
        """A new version drops the project's older scopes, and the index filters that they hold."""
        if project_id not in self.by_project or self.by_project[project_id][0] != version:
            cache: LRUCache[object, Reach] = LRUCache(_CACHED_BUILDS, getsizeof=_weight)
            self.by_project[project_id] = version, cache
        return self.by_project[project_id][1]


def scope_of(
    ctx: Context, project_id: str, chosen: SourceFilter, only_global_and: Collection[str] | None
) -> Reach:
    """Cached by the catalogue's version and by who asks, so no change of either is ever missed."""
    scopes = ctx.installation.shared(_Scopes)
    version = catalogue_version(ctx.db, project_id)
    key = (
        ctx.actor.is_superuser or ctx.actor.principals,
        chosen.model_dump_json(include=set(SourceFilter.model_fields)),
        None if only_global_and is None else frozenset(only_global_and),
    )
    with scopes.lock:
        cache = scopes.current(project_id, version)
        reach = cache.get(key)
    if reach is None:
        rows = ctx.db.execute(
            select(Source.active_build_id, Source.similarity, Source.language, _LIVE_REF).where(
                *searchable(ctx, project_id, chosen, only_global_and)
            )
        ).all()
        scope = Scope(
            project_ref=project_id,
            floors={build: floor for build, floor, _, _ in rows if build},
            languages=frozenset(language for _, _, language, live in rows if not live),
        )
        reach = Reach(scope, [live for _, _, _, live in rows if live])
        with scopes.lock:
            cache[key] = reach
    return reach


def searchable(
    ctx: Context, project_id: str, chosen: SourceFilter, only_global_and: Collection[str] | None
) -> Iterator[ColumnElement[bool]]:
    """The conditions on `Source` for one search."""
    yield readable(ctx.actor, project_id)
    yield Source.state == SourceState.READY
    if only_global_and is not None:
        yield or_(Source.is_global, Source.ref.in_(only_global_and))
    if chosen.refs:
        yield Source.ref.in_(chosen.refs)
    if chosen.tags:
        yield or_(*map(tagged, chosen.tags))
    if chosen.types:
        yield or_(*map(_of_type, chosen.types))
    if chosen.folder:
        yield inside(chosen.folder)
    if chosen.updated_from:
        yield Source.updated_at >= chosen.updated_from
    if chosen.updated_before:
        yield Source.updated_at < chosen.updated_before


def _of_type(name: str) -> ColumnElement[bool]:
    name = name.lower().lstrip(".")
    if name in tuple(SourceType):
        return Source.type == SourceType(name)
    return Source.filename.iendswith(f".{name}", autoescape=True)


def _weight(reach: Reach) -> int:
    """The floor bounds how many small scopes are kept, and the cap lets any one of them fit."""
    return min(max(len(reach.stored.floors), 2000), _CACHED_BUILDS)
