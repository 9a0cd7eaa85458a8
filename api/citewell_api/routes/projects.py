"""Projects."""

from fastapi import APIRouter

from citewell_api.dependencies import PROJECT, Caller, ProjectId
from citewell_api.middleware.operation_log import LOGS_ARGUMENTS
from citewell_core.projects import projects
from citewell_core.projects.projects import NewProject, ProjectChanges, ProjectView

router = APIRouter(tags=["Projects"], dependencies=LOGS_ARGUMENTS)


@router.get("/projects")
def list_projects(ctx: Caller) -> list[ProjectView]:
    return projects.list_projects(ctx)


@router.post("/projects", status_code=201)
def create_project(ctx: Caller, new: NewProject) -> ProjectView:
    return projects.create_project(ctx, new)


@router.get(PROJECT)
def get_project(ctx: Caller, project_id: ProjectId) -> ProjectView:
    return projects.get_project(ctx, project_id)


@router.put(PROJECT)
def update_project(ctx: Caller, project_id: ProjectId, changes: ProjectChanges) -> ProjectView:
    return projects.update_project(ctx, project_id, changes)


@router.delete(PROJECT, status_code=204)
def delete_project(ctx: Caller, project_id: ProjectId) -> None:
    projects.delete_project(ctx, project_id)
