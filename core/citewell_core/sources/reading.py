"""Reads what was stored for a source: its chunks, its pages and the original file."""

from dataclasses import dataclass
from typing import Annotated, BinaryIO

from pydantic import Field
from sqlalchemy import select

from citewell_core.context import Context
from citewell_core.errors import NotFound
from citewell_core.fetching.errors import FetchFailed
from citewell_core.files import local_original, open_original
from citewell_core.ingestion.builds import read_chunks
from citewell_core.ingestion.records import Revision
from citewell_core.schema import MAX_OFFSET, PagingOnRequest, Schema
from citewell_core.sources.access import require_source
from citewell_core.sources.passages import Passage, describe_chunk
from citewell_core.sources.records import Source
from citewell_core.web_pages.live import visit
from citewell_knowledge.document import Chunk
from citewell_knowledge.pages import NoSuchPage, has_page_images, render_page

Ordinal = Annotated[int, Field(ge=1, le=MAX_OFFSET)]


class ChunkQuery(PagingOnRequest):
    revision: int | None = Field(
        default=None, ge=0, le=MAX_OFFSET, description="The current one by default, or for 0."
    )
    page: Ordinal | None = Field(default=None, description="Only the chunks of this page.")


class Knowledge(Schema):
    description: str
    language: str
    chunks: list[Passage]
    total: int = Field(description="The matching chunks, before offset and limit.")
    revision: int
    page_count: int | None
    has_page_images: bool


@dataclass(frozen=True, slots=True)
class Download:
    filename: str
    size: int
    content: BinaryIO


def read_knowledge(ctx: Context, project_id: str, ref: str, query: ChunkQuery) -> Knowledge:
    source = require_source(ctx, project_id, ref)
    knowledge = Knowledge(
        description=source.description,
        language=source.language,
        chunks=[],
        total=0,
        revision=query.revision or source.revision,
        page_count=source.page_count,
        has_page_images=False,
    )
    revision = None
    if knowledge.revision:
        revision = _published(ctx, source, query.revision)
        chunks = read_chunks(ctx.installation, ref, str(revision.build_id))
        knowledge.has_page_images = has_page_images(revision.filename)
        knowledge.page_count = revision.page_count
    else:
        chunks = _live_chunks(ctx, source) if source.live else []
    positions = [at for at, chunk in enumerate(chunks) if query.page in (None, chunk.page)]
    knowledge.total = len(positions)
    knowledge.chunks = [
        Passage(text=chunks[at].text, metadata=describe_chunk(source, revision, at, chunks[at]))
        for at in positions[query.offset :][: query.limit]
    ]
    return knowledge


def page_image(
    ctx: Context, project_id: str, ref: str, page: int, width: int, number: int | None = None
) -> bytes:
    revision = _published(ctx, require_source(ctx, project_id, ref), number)
    with local_original(ctx.installation, ref, revision.content_hash) as path:
        try:
            return render_page(path, revision.filename, page, width)
        except NoSuchPage as error:
            raise NotFound(str(error)) from error


def download_original(
    ctx: Context, project_id: str, ref: str, number: int | None = None
) -> Download:
    revision = _published(ctx, require_source(ctx, project_id, ref), number)
    content = open_original(ctx.installation, ref, revision.content_hash)
    return Download(revision.filename, revision.size, content)


def _live_chunks(ctx: Context, source: Source) -> list[Chunk]:
    """None while the page is down, which the source's `problem` then explains."""
    try:
        return visit(ctx.installation, source).chunks
    except FetchFailed:
        return []


def _published(ctx: Context, source: Source, number: int | None) -> Revision:
    revision = ctx.db.scalar(
        select(Revision)
        .filter_by(source_ref=source.ref, number=number or source.revision)
        .where(Revision.build_id.is_not(None), Revision.finished_at.is_not(None))
    )
    if revision is None:
        raise NotFound(
            f"Revision {number} of this source is no longer kept."
            if number
            else "This source has no stored content yet."
        )
    return revision
