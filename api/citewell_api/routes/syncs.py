"""Folders on the server that are kept in step with a project. For superusers only."""

from fastapi import APIRouter

from citewell_api.dependencies import PROJECT, Caller, ProjectId
from citewell_core.sync import syncs
from citewell_core.sync.syncs import HeldDecision, NewSync, SyncView

router = APIRouter(prefix=f"{PROJECT}/syncs", tags=["Folder sync"])


@router.get("")
def list_syncs(ctx: Caller, project_id: ProjectId) -> list[SyncView]:
    return syncs.list_syncs(ctx, project_id)


@router.post("", status_code=201)
def save_sync(ctx: Caller, project_id: ProjectId, details: NewSync) -> SyncView:
    return syncs.save_sync(ctx, project_id, details)


@router.post("/{id}/held")
def decide_held_removals(
    ctx: Caller, project_id: ProjectId, id: str, decision: HeldDecision
) -> SyncView:
    """Settles the sources whose files are gone, but were too many to remove unasked."""
    return syncs.decide_held(ctx, project_id, id, decision)


@router.delete("/{id}", status_code=204)
def stop_sync(ctx: Caller, project_id: ProjectId, id: str) -> None:
    """Its sources stay."""
    syncs.stop_sync(ctx, project_id, id)
