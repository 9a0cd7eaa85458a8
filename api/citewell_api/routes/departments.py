"""The department tree."""

from fastapi import APIRouter

from citewell_api.dependencies import Caller
from citewell_api.middleware.operation_log import LOGS_ARGUMENTS
from citewell_core.people import departments
from citewell_core.people.departments import DepartmentChanges, DepartmentView, NewDepartment

router = APIRouter(prefix="/departments", tags=["People"], dependencies=LOGS_ARGUMENTS)


@router.get("")
def list_departments(ctx: Caller) -> list[DepartmentView]:
    return departments.list_departments(ctx)


@router.post("", status_code=201)
def create_department(ctx: Caller, new: NewDepartment) -> DepartmentView:
    return departments.create_department(ctx, new)


@router.get("/{id}")
def get_department(ctx: Caller, id: str) -> DepartmentView:
    return departments.get_department(ctx, id)


@router.put("/{id}")
def update_department(ctx: Caller, id: str, changes: DepartmentChanges) -> DepartmentView:
    return departments.update_department(ctx, id, changes)


@router.delete("/{id}", status_code=204)
def delete_department(ctx: Caller, id: str) -> None:
    departments.delete_department(ctx, id)
