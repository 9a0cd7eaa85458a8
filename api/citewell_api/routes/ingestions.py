"""The history of ingestions, and cancelling, retrying and restoring them."""

from typing import Annotated

from fastapi import APIRouter, Path, Query

from citewell_api.dependencies import PROJECT, Caller, ProjectId
from citewell_api.progress import STREAMS_PROGRESS, ProgressResponse, stream_progress
from citewell_core.ingestion import history
from citewell_core.ingestion.history import IngestionQuery, IngestionView
from citewell_core.schema import Page

router = APIRouter(prefix=f"{PROJECT}/ingestions", tags=["Ingestions"])

IngestionId = Annotated[str, Path(alias="ingestionId")]


@router.get("")
def list_ingestions(
    ctx: Caller, project_id: ProjectId, query: Annotated[IngestionQuery, Query()]
) -> Page[IngestionView]:
    """Newest first. With `ref`, these are one source's revisions."""
    return history.list_ingestions(ctx, project_id, query)


@router.get("/{ingestionId}")
def get_ingestion(ctx: Caller, project_id: ProjectId, ingestion_id: IngestionId) -> IngestionView:
    return history.get_ingestion(ctx, project_id, ingestion_id)


@router.get("/{ingestionId}/progress", **STREAMS_PROGRESS)
def follow_ingestion(
    ctx: Caller, project_id: ProjectId, ingestion_id: IngestionId
) -> ProgressResponse:
    ingestion = history.get_ingestion(ctx, project_id, ingestion_id)
    return stream_progress(ctx.installation, ingestion.id)


@router.post("/{ingestionId}/cancel")
def cancel_ingestion(
    ctx: Caller, project_id: ProjectId, ingestion_id: IngestionId
) -> IngestionView:
    return history.cancel_ingestion(ctx, project_id, ingestion_id)


@router.post("/{ingestionId}/retry")
def retry_ingestion(ctx: Caller, project_id: ProjectId, ingestion_id: IngestionId) -> IngestionView:
    """Answers with the new ingestion."""
    return history.retry_ingestion(ctx, project_id, ingestion_id)


@router.post("/{ingestionId}/restore")
def restore_ingestion(
    ctx: Caller, project_id: ProjectId, ingestion_id: IngestionId
) -> IngestionView:
    """Answers with the new ingestion."""
    return history.restore_ingestion(ctx, project_id, ingestion_id)
