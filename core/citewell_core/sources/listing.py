"""Lists and shows the sources that the caller may read."""

import json
from collections.abc import Iterator

from sqlalchemy import ColumnElement, Text, case, cast, func, or_, select
from sqlalchemy.orm import Session

from citewell_core.context import Context
from citewell_core.projects.access import require_project
from citewell_core.projects.records import ProjectRole
from citewell_core.schema import Page, Schema, paginate
from citewell_core.sources.access import LISTED, inside, is_restricted, readable, require_source
from citewell_core.sources.records import Restriction, Source
from citewell_core.sources.schemas import SourceQuery, SourceView
from citewell_core.web_pages.records import WebPage
from citewell_knowledge.pages import has_page_images

_STORED_FIELDS = SourceView.model_fields.keys() - {"problem", "restricted", "has_page_images"}
_PROBLEMS = select(WebPage.source_ref, WebPage.problem).where(WebPage.problem.is_not(None))


class FolderView(Schema):
    folder: str
    source_count: int


def list_sources(ctx: Context, project_id: str, query: SourceQuery) -> Page[SourceView]:
    """Newest first."""
    require_project(ctx, project_id, ProjectRole.VIEWER)
    restrictions = ctx.db.execute(
        select(Restriction.source_ref, Restriction.folder).filter_by(project_id=project_id)
    ).all()
    refs = {ref for ref, _ in restrictions}
    folders = tuple(folder for ref, folder in restrictions if ref is None and folder)
    troubled = ctx.db.execute(_PROBLEMS.join(Source).where(Source.project_id == project_id))
    problems = {row.source_ref: row.problem for row in troubled}
    sources = (
        select(Source)
        .where(readable(ctx.actor, project_id), Source.state.in_(LISTED), *_filters(query))
        .order_by(Source.created_at.desc(), Source.ref)
    )
    return paginate(
        ctx.db,
        sources,
        query,
        lambda source: _view(
            source,
            source.ref in refs or source.folder.startswith(folders),
            problems.get(source.ref),
        ),
    )


def get_source(ctx: Context, project_id: str, ref: str) -> SourceView:
    return view_source(ctx.db, require_source(ctx, project_id, ref))


def list_folders(ctx: Context, project_id: str) -> list[FolderView]:
    require_project(ctx, project_id, ProjectRole.VIEWER)
    counts = ctx.db.execute(
        select(Source.folder, func.count())
        .where(readable(ctx.actor, project_id), Source.state.in_(LISTED))
        .group_by(Source.folder)
        .order_by(Source.folder)
    )
    return [FolderView(folder=folder, source_count=count) for folder, count in counts]


def view_source(db: Session, source: Source) -> SourceView:
    problem = db.scalar(select(WebPage.problem).filter_by(source_ref=source.ref))
    return _view(source, is_restricted(db, source), problem)


def tagged(tag: str) -> ColumnElement[bool]:
    # Both databases keep the JSON text as written, and share no operator for looking inside it.
    return cast(Source.tags, Text).contains(json.dumps(tag), autoescape=True)


def _view(source: Source, restricted: bool, problem: str | None) -> SourceView:
    return SourceView(
        **{field: getattr(source, field) for field in _STORED_FIELDS},
        problem=problem or source.problem,
        restricted=restricted,
        has_page_images=has_page_images(source.filename or ""),
    )


def _filters(query: SourceQuery) -> Iterator[ColumnElement[bool]]:
    written = case((Source.description_by_user, Source.description), else_="")
    description = Source.description if query.match_generated else written
    for word in query.q.split()[:20]:
        columns = (Source.name, Source.folder, description)
        yield or_(*(column.icontains(word, autoescape=True) for column in columns))
    if query.type:
        yield Source.type == query.type
    if query.with_problem:
        pages = _PROBLEMS.with_only_columns(WebPage.source_ref)
        yield or_(Source.problem.is_not(None), Source.ref.in_(pages))
    if query.tag:
        yield tagged(query.tag)
    if query.folder:
        yield inside(query.folder)
