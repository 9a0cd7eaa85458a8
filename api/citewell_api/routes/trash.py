"""Sources that were removed and can still be restored."""

from typing import Annotated

from fastapi import APIRouter, Query

from citewell_api.dependencies import PROJECT, Caller, ProjectId
from citewell_core.schema import Page, Paging
from citewell_core.sources import trash
from citewell_core.sources.editing import Selection

router = APIRouter(prefix=f"{PROJECT}/trash", tags=["Sources"])


@router.get("")
def list_trash(
    ctx: Caller, project_id: ProjectId, paging: Annotated[Paging, Query()]
) -> Page[trash.TrashedSource]:
    return trash.list_trash(ctx, project_id, paging)


@router.post("/restore", status_code=204)
def restore_sources(ctx: Caller, project_id: ProjectId, selection: Selection) -> None:
    trash.restore_sources(ctx, project_id, selection)


@router.post("/delete", status_code=204)
def delete_from_trash(ctx: Caller, project_id: ProjectId, selection: Selection) -> None:
    trash.delete_from_trash(ctx, project_id, selection)
