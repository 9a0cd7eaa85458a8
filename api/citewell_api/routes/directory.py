"""Who a restriction can name."""

from fastapi import APIRouter

from citewell_api.dependencies import PROJECT, Caller, ProjectId
from citewell_core.people import principals
from citewell_core.people.principals import Principal

router = APIRouter(tags=["projects"])


@router.get(f"{PROJECT}/directory")
def list_directory(ctx: Caller, project_id: ProjectId) -> list[Principal]:
    return principals.list_directory(ctx, project_id)
