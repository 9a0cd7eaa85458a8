"""Who may read a source or a folder."""

from fastapi import APIRouter

from citewell_api.dependencies import PROJECT, Caller, ProjectId
from citewell_core.sources import access_preview, restrictions, unconfirmed
from citewell_core.sources.access_preview import AccessChange, AccessPreview, SharedAccess
from citewell_core.sources.editing import Selection
from citewell_core.sources.restrictions import FolderReaders, ReaderChoice, SourceAccess

router = APIRouter(prefix=PROJECT, tags=["Sources"])


@router.get("/knowledgeSpecification/{ref}/access")
def get_source_access(ctx: Caller, project_id: ProjectId, ref: str) -> SourceAccess:
    return restrictions.get_access(ctx, project_id, ref)


@router.put("/knowledgeSpecification/{ref}/access")
def set_source_access(
    ctx: Caller, project_id: ProjectId, ref: str, choice: ReaderChoice
) -> SourceAccess:
    return restrictions.set_access(ctx, project_id, ref, choice)


@router.get("/folders/access")
def list_folder_access(ctx: Caller, project_id: ProjectId) -> list[FolderReaders]:
    return restrictions.list_folder_readers(ctx, project_id)


@router.put("/folders/access")
def set_folder_access(ctx: Caller, project_id: ProjectId, choice: FolderReaders) -> FolderReaders:
    return restrictions.restrict_folder(ctx, project_id, choice)


@router.post("/access/summary")
def summarise_access(
    ctx: Caller, project_id: ProjectId, selection: Selection
) -> list[SharedAccess]:
    """Who may read these sources now. Sources with the same restrictions are counted together."""
    return access_preview.summarise_access(ctx, project_id, selection)


@router.post("/access/preview")
def preview_access(ctx: Caller, project_id: ProjectId, change: AccessChange) -> AccessPreview:
    """How many sources these readers would open, and to whom. It changes nothing."""
    return access_preview.preview_access(ctx, project_id, change)


@router.get("/access/unconfirmed")
def list_unconfirmed_access(ctx: Caller, project_id: ProjectId) -> unconfirmed.Unconfirmed:
    """The files and folders that a sync hid because they may be restricted ones, renamed."""
    return unconfirmed.list_unconfirmed(ctx, project_id)


@router.post("/access/unconfirmed", status_code=204)
def answer_unconfirmed_access(
    ctx: Caller, project_id: ProjectId, answer: unconfirmed.AccessAnswer
) -> None:
    unconfirmed.answer_unconfirmed(ctx, project_id, answer)
