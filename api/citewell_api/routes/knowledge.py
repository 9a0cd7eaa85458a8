"""Searching sources and reading what was stored for them."""

from collections.abc import Iterator
from typing import Annotated, BinaryIO
from urllib.parse import quote

from fastapi import APIRouter, Query, Response
from fastapi.responses import StreamingResponse

from citewell_api.dependencies import PROJECT, Caller, ProjectId
from citewell_core.sources import reading
from citewell_core.sources.reading import ChunkQuery, Knowledge, Ordinal
from citewell_core.sources.search import SearchRequest, SearchResponse, search_sources
from citewell_core.sources.support import SupportRequest, SupportResponse, check_support
from citewell_knowledge import pages
from citewell_knowledge.parsers.options import MEGABYTE

router = APIRouter(prefix=PROJECT, tags=["Knowledge"])

_NO_CACHE = {"Cache-Control": "no-store"}  # A reader who loses a source must lose its pages too.
_BYTES = "application/octet-stream"


@router.post("/search")
def search(ctx: Caller, project_id: ProjectId, request: SearchRequest) -> SearchResponse:
    return search_sources(ctx, project_id, request)


@router.post("/support")
def support(ctx: Caller, project_id: ProjectId, request: SupportRequest) -> SupportResponse:
    """The statements of an answer that its passages do not support."""
    return check_support(ctx, project_id, request)


@router.get("/knowledge/{ref}")
def read_knowledge(
    ctx: Caller, project_id: ProjectId, ref: str, query: Annotated[ChunkQuery, Query()]
) -> Knowledge:
    return reading.read_knowledge(ctx, project_id, ref, query)


@router.get(
    "/knowledge/{ref}/pages/{page}",
    response_class=Response,
    responses={200: {"content": {pages.MEDIA_TYPE: {}}}},
)
def get_page_image(
    ctx: Caller,
    project_id: ProjectId,
    ref: str,
    page: Ordinal,
    width: Annotated[int, Query(ge=16, le=pages.MAX_WIDTH)] = 1200,
    revision: Ordinal | None = None,
) -> Response:
    image = reading.page_image(ctx, project_id, ref, page, width, revision)
    return Response(image, media_type=pages.MEDIA_TYPE, headers=_NO_CACHE)


@router.get(
    "/knowledge/{ref}/original", response_class=Response, responses={200: {"content": {_BYTES: {}}}}
)
def download_original(
    ctx: Caller, project_id: ProjectId, ref: str, revision: Ordinal | None = None
) -> Response:
    """Always a download, so that an uploaded page never runs as part of Citewell."""
    original = reading.download_original(ctx, project_id, ref, revision)
    headers = {
        **_NO_CACHE,
        "Content-Length": str(original.size),
        "Content-Disposition": f"attachment; filename*=UTF-8''{quote(original.filename, safe='')}",
        "Content-Security-Policy": "sandbox; default-src 'none'",
        "X-Content-Type-Options": "nosniff",
    }
    return StreamingResponse(_pieces(original.content), media_type=_BYTES, headers=headers)


def _pieces(content: BinaryIO) -> Iterator[bytes]:
    with content:
        while piece := content.read(MEGABYTE):
            yield piece
