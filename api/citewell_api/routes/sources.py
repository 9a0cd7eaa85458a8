"""Uploading, listing, editing and deleting knowledge sources."""

from typing import Annotated

from fastapi import APIRouter, File, Query, Response, UploadFile

from citewell_api.dependencies import PROJECT, Caller, ProjectId
from citewell_api.middleware.named_limit import FORM_BYTES
from citewell_api.progress import STREAMS_PROGRESS, ProgressResponse, stream_progress
from citewell_core.sources import editing, listing, uploads
from citewell_core.sources.schemas import (
    ContentDetails,
    NewSource,
    SourceChanges,
    SourceQuery,
    SourceView,
)
from citewell_knowledge.parsers.options import Limits

MAX_UPLOAD_BYTES = Limits().file_bytes + FORM_BYTES

router = APIRouter(prefix=PROJECT, tags=["Sources"])

Permanently = Annotated[bool, Query(description="Erase for good, instead of using the trash.")]


class NewFile(NewSource):
    file: UploadFile


class ReplacementFile(ContentDetails):
    file: UploadFile


@router.post("/knowledgeSpecifications/file", max_body_size=MAX_UPLOAD_BYTES, **STREAMS_PROGRESS)
def add_file(
    ctx: Caller, project_id: ProjectId, form: Annotated[NewFile, File()]
) -> ProgressResponse:
    revision = uploads.add_file(ctx, project_id, form.file.file, form.file.filename or "", form)
    return stream_progress(ctx.installation, revision.id)


@router.put(
    "/knowledgeSpecifications/file/{ref}", max_body_size=MAX_UPLOAD_BYTES, **STREAMS_PROGRESS
)
def replace_file(
    ctx: Caller, project_id: ProjectId, ref: str, form: Annotated[ReplacementFile, File()]
) -> ProgressResponse:
    filename = form.file.filename or ""
    revision = uploads.replace_file(ctx, project_id, ref, form.file.file, filename, form)
    return stream_progress(ctx.installation, revision.id)


@router.get("/knowledgeSpecifications")
def list_sources(
    ctx: Caller, project_id: ProjectId, query: Annotated[SourceQuery, Query()], response: Response
) -> list[SourceView]:
    """Newest first. The header X-Total-Count gives the matches before offset and limit."""
    page = listing.list_sources(ctx, project_id, query)
    response.headers["X-Total-Count"] = str(page.total)
    return page.items


@router.post("/knowledgeSpecifications/bulk/update", status_code=204)
def update_sources(ctx: Caller, project_id: ProjectId, bulk: editing.BulkChanges) -> None:
    editing.update_sources(ctx, project_id, bulk)


@router.post("/knowledgeSpecifications/bulk/delete", status_code=204)
def delete_sources(
    ctx: Caller,
    project_id: ProjectId,
    selection: editing.Selection,
    permanently: Permanently = False,
) -> None:
    """Moves them to the trash."""
    editing.delete_sources(ctx, project_id, selection, permanently)


@router.get("/knowledgeSpecification/{ref}")
def get_source(ctx: Caller, project_id: ProjectId, ref: str) -> SourceView:
    return listing.get_source(ctx, project_id, ref)


@router.put("/knowledgeSpecification/{ref}")
def update_source(
    ctx: Caller, project_id: ProjectId, ref: str, changes: SourceChanges
) -> SourceView:
    return editing.update_source(ctx, project_id, ref, changes)


@router.delete("/knowledgeSpecification/{ref}", status_code=204)
def delete_source(
    ctx: Caller, project_id: ProjectId, ref: str, permanently: Permanently = False
) -> None:
    """Moves it to the trash."""
    editing.delete_source(ctx, project_id, ref, permanently)


@router.get("/folders")
def list_folders(ctx: Caller, project_id: ProjectId) -> list[listing.FolderView]:
    return listing.list_folders(ctx, project_id)
