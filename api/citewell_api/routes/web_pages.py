"""Web pages as sources."""

from collections.abc import AsyncIterator

from fastapi import APIRouter

from citewell_api.dependencies import PROJECT, Caller, ProjectId
from citewell_api.progress import STREAMS_PROGRESS, ProgressResponse, stream_progress
from citewell_core.context import Context
from citewell_core.ingestion.progress import Progress
from citewell_core.ingestion.records import Stage
from citewell_core.web_pages import pages, sitemaps
from citewell_core.web_pages.schemas import NewPage, PageReplacement, ScheduleChoice, WebPageView

router = APIRouter(prefix=PROJECT, tags=["Web pages"])


@router.post("/knowledgeSpecifications/url", **STREAMS_PROGRESS)
def add_web_page(ctx: Caller, project_id: ProjectId, page: NewPage) -> ProgressResponse:
    return _progress(ctx, pages.add_page(ctx, project_id, page))


@router.put("/knowledgeSpecifications/url/{ref}", **STREAMS_PROGRESS)
def replace_web_page(
    ctx: Caller, project_id: ProjectId, ref: str, page: PageReplacement
) -> ProgressResponse:
    return _progress(ctx, pages.replace_page(ctx, project_id, ref, page))


@router.get("/knowledgeSpecifications/url/{ref}")
def get_web_page(ctx: Caller, project_id: ProjectId, ref: str) -> WebPageView:
    return pages.get_page(ctx, project_id, ref)


@router.put("/knowledgeSpecifications/url/{ref}/schedule")
def set_web_page_schedule(
    ctx: Caller, project_id: ProjectId, ref: str, choice: ScheduleChoice
) -> WebPageView:
    return pages.set_schedule(ctx, project_id, ref, choice)


@router.post("/knowledgeSpecifications/url/{ref}/accept")
def accept_web_page_change(ctx: Caller, project_id: ProjectId, ref: str) -> WebPageView:
    """Publishes a shrunken page, trashes one that is gone, and stops fetching one that fails."""
    return pages.accept_change(ctx, project_id, ref)


@router.post("/knowledgeSpecifications/sitemap")
def import_sitemap(
    ctx: Caller, project_id: ProjectId, request: sitemaps.SitemapImport
) -> sitemaps.SitemapResult:
    """Answers once the pages are queued. The ingestion history shows how each one ends."""
    return sitemaps.import_sitemap(ctx, project_id, request)


def _progress(ctx: Context, queued: pages.Queued) -> ProgressResponse:
    async def nothing_to_ingest() -> AsyncIterator[Progress]:
        for stage in (Stage.INITIALIZING, Stage.FINISHED):
            yield Progress(stage=stage, ref=queued.ref)

    if queued.revision is None:
        return ProgressResponse(nothing_to_ingest())
    return stream_progress(ctx.installation, queued.revision.id)
