"""How a project's agents are used, for its editors."""

from typing import Annotated

from fastapi import APIRouter, Query, Response

from citewell_api.dependencies import PROJECT, Caller, ProjectId
from citewell_core.analytics import citations, export, overview
from citewell_core.analytics.schemas import (
    Overview,
    PagedSelection,
    Selection,
    SourceFigures,
    UncitedQuestion,
)
from citewell_core.schema import Page

router = APIRouter(prefix=f"{PROJECT}/analytics", tags=["Analytics"])

Paged = Annotated[PagedSelection, Query()]


@router.get("")
def get_analytics(
    ctx: Caller, project_id: ProjectId, selection: Annotated[Selection, Query()]
) -> Overview:
    return overview.get_overview(ctx, project_id, selection)


@router.get("/most-cited")
def list_most_cited(ctx: Caller, project_id: ProjectId, asked: Paged) -> Page[SourceFigures]:
    return citations.list_most_cited(ctx, project_id, asked)


@router.get("/never-cited")
def list_never_cited(ctx: Caller, project_id: ProjectId, asked: Paged) -> Page[SourceFigures]:
    return citations.list_never_cited(ctx, project_id, asked)


@router.get("/uncited-questions")
def list_uncited(ctx: Caller, project_id: ProjectId, asked: Paged) -> Page[UncitedQuestion]:
    """The questions whose answer cited nothing, newest first."""
    return citations.list_uncited(ctx, project_id, asked)


@router.get(
    "/export",
    response_class=Response,
    responses={
        200: {"description": "CSV or xlsx", "content": {"text/csv": {}, "application/*": {}}}
    },
)
def export_analytics(
    ctx: Caller, project_id: ProjectId, request: Annotated[export.ExportRequest, Query()]
) -> Response:
    file = export.export_analytics(ctx, project_id, request)
    headers = {"Content-Disposition": f'attachment; filename="{file.filename}"'}
    return Response(file.content, media_type=file.media_type, headers=headers)
