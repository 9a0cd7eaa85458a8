"""Adds and replaces web pages, sets their schedules, and settles their problems.

A stored page is fetched by a worker, so that a failure is a failed ingestion like any other.
"""

from dataclasses import dataclass
from functools import partial
from io import BytesIO

from sqlalchemy import delete, select

from citewell_core.context import Context
from citewell_core.database import new_id, now
from citewell_core.errors import Conflict, Invalid
from citewell_core.fetching.guard import refuse_private
from citewell_core.files import UNFETCHED, store_original
from citewell_core.ingestion.queue import enqueue, lock_source
from citewell_core.ingestion.records import Build, Revision
from citewell_core.ingestion.switch import retire
from citewell_core.installation import after_commit
from citewell_core.projects.access import require_project
from citewell_core.projects.records import ProjectRole
from citewell_core.sources.access import LISTED, readable, require_source
from citewell_core.sources.catalogue import catalogue_changed
from citewell_core.sources.editing import trash_source
from citewell_core.sources.records import Source, SourceState, SourceType
from citewell_core.sources.uploads import apply_details, create_source
from citewell_core.web_pages.download import Validators, download, filename_for, read_html
from citewell_core.web_pages.live import try_out
from citewell_core.web_pages.problems import clear_problem
from citewell_core.web_pages.records import ProblemKind, WebPage
from citewell_core.web_pages.schedules import NEVER, next_fetch
from citewell_core.web_pages.schemas import NewPage, PageReplacement, ScheduleChoice, WebPageView


@dataclass(frozen=True, slots=True)
class Queued:
    ref: str
    revision: Revision | None  # A live page has nothing to ingest.


def add_page(ctx: Context, project_id: str, details: NewPage, *, bulk: bool = False) -> Queued:
    require_project(ctx, project_id, ProjectRole.EDITOR)
    refuse_private(ctx.installation, details.url)
    url = details.url
    source = Source(ref=new_id(), project_id=project_id, type=SourceType.URL, name=url, url=url)
    create_source(ctx, source, details)
    page = WebPage(source_ref=source.ref)
    _reschedule(page, details.schedule)
    ctx.db.add(page)
    return _take_in(ctx, source, url, live=details.live, bulk=bulk)


def replace_page(ctx: Context, project_id: str, ref: str, details: PageReplacement) -> Queued:
    """The present address and content stay until the new ones are searchable."""
    source, page = require_page(ctx, project_id, ref, ProjectRole.EDITOR)
    url = details.url or str(source.url)
    refuse_private(ctx.installation, url)
    live = source.live if details.live is None else details.live
    if live and (url != source.url or not source.live):
        # No ingestion follows that could fail, and what the source had is about to be dropped.
        read_html(ctx.installation, download(ctx.installation, url, Validators()).html or b"")
    apply_details(ctx, source, details)
    if details.schedule:
        _reschedule(page, details.schedule)
    return _take_in(ctx, source, url, live=live)


def ingest_url(
    ctx: Context, project_id: str, url: str, readers: list[str] | None = None
) -> Revision | None:
    """Adds the page, or fetches it again if it is a source already. None if that one is live."""
    details = NewPage(url=url, readers=readers or [])
    known = select(Source.ref).where(readable(ctx.actor, project_id), Source.state.in_(LISTED))
    if ref := ctx.db.scalar(known.filter_by(url=details.url).order_by(Source.created_at).limit(1)):
        return replace_page(ctx, project_id, ref, PageReplacement(readers=details.readers)).revision
    return add_page(ctx, project_id, details, bulk=True).revision


def get_page(ctx: Context, project_id: str, ref: str) -> WebPageView:
    return _view(*require_page(ctx, project_id, ref, ProjectRole.VIEWER))


def set_schedule(ctx: Context, project_id: str, ref: str, choice: ScheduleChoice) -> WebPageView:
    source, page = require_page(ctx, project_id, ref, ProjectRole.EDITOR)
    if source.live:
        raise Invalid("A live page is fetched for every search, so it has no schedule.")
    _reschedule(page, choice.schedule)
    return _view(source, page)


def accept_change(ctx: Context, project_id: str, ref: str) -> WebPageView:
    """Publishes a shrunken page, trashes one that is gone, and stops fetching one that fails."""
    source, page = require_page(ctx, project_id, ref, ProjectRole.EDITOR)
    if acceptable_problem(source, page) is ProblemKind.GONE:
        trash_source(ctx, source)
    elif page.held_html:
        original = store_original(ctx.installation, ref, BytesIO(page.held_html))
        enqueue(ctx, source, original, filename_for(str(source.url)), url=source.url)
        page.validated_hash, page.etag, page.last_modified = original.hash, None, None
    else:
        _reschedule(page, NEVER)
    clear_problem(page)
    return _view(source, page)


def acceptable_problem(source: Source, page: WebPage) -> ProblemKind:
    kind = page.problem_kind
    if kind is None or (source.live and kind is not ProblemKind.GONE):
        raise Conflict("This page has no change to accept.")
    return kind


def require_page(
    ctx: Context, project_id: str, ref: str, least: ProjectRole
) -> tuple[Source, WebPage]:
    source = require_source(ctx, project_id, ref, least)
    page = ctx.db.get(WebPage, ref)
    if page is None:
        raise Invalid("This source is a file, not a web page.")
    return source, page


def _take_in(ctx: Context, source: Source, url: str, *, live: bool, bulk: bool = False) -> Queued:
    if not live:
        return Queued(
            source.ref, enqueue(ctx, source, UNFETCHED, filename_for(url), bulk=bulk, url=url)
        )
    if lock_source(ctx.db, source.ref) not in LISTED:
        raise Conflict("The source was removed meanwhile.")
    ctx.db.refresh(source)
    # Whatever was stored is left to the sweep.
    retire(ctx.db, Build.source_ref == source.ref)
    ctx.db.execute(delete(Revision).filter_by(source_ref=source.ref))
    source.active_build_id, source.revision, source.chunk_count = None, 0, 0
    source.url, source.live, source.state, source.updated_at = url, True, SourceState.READY, now()
    clear_problem(ctx.db.get_one(WebPage, source.ref))
    catalogue_changed(ctx.db, source.project_id)
    after_commit(ctx.db, partial(try_out, ctx.installation, source))
    return Queued(source.ref, None)


def _reschedule(page: WebPage, schedule: str) -> None:
    page.schedule = schedule
    page.next_fetch_at = next_fetch(schedule, now())


def _view(source: Source, page: WebPage) -> WebPageView:
    view = WebPageView.model_validate(page)
    if source.live:
        view.schedule, view.next_fetch_at = NEVER, None
    return view
