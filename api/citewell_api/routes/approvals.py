"""Requests to publish an agent."""

from typing import Annotated

from fastapi import APIRouter, Path, Query

from citewell_api.dependencies import PROJECT, Caller, ProjectId
from citewell_api.middleware.operation_log import LOGS_ARGUMENTS
from citewell_core.approvals import deciding, reading, requirement
from citewell_core.approvals.requirement import Requirement
from citewell_core.approvals.schemas import (
    ApprovalDetail,
    ApprovalQuery,
    ApprovalView,
    NewApproval,
    Remark,
    Reviewer,
    Transfer,
)
from citewell_core.schema import Page

router = APIRouter(prefix=f"{PROJECT}/approvals", tags=["Approvals"])

ApprovalId = Annotated[str, Path(alias="id")]


@router.get("")
def list_approvals(
    ctx: Caller, project_id: ProjectId, query: Annotated[ApprovalQuery, Query()]
) -> Page[ApprovalView]:
    return reading.list_approvals(ctx, project_id, query)


@router.post("", status_code=201)
def request_publication(ctx: Caller, project_id: ProjectId, new: NewApproval) -> ApprovalView:
    return deciding.request_publication(ctx, project_id, new)


@router.get("/requirement")
def get_approval_requirement(ctx: Caller, project_id: ProjectId) -> Requirement:
    return requirement.get_requirement(ctx, project_id)


@router.put("/requirement", dependencies=LOGS_ARGUMENTS)
def set_approval_requirement(ctx: Caller, project_id: ProjectId, body: Requirement) -> Requirement:
    return requirement.set_requirement(ctx, project_id, body)


@router.get("/reviewers")
def list_reviewers(ctx: Caller, project_id: ProjectId) -> list[Reviewer]:
    return reading.list_reviewers(ctx, project_id)


@router.get("/{id}")
def get_approval(ctx: Caller, project_id: ProjectId, approval_id: ApprovalId) -> ApprovalDetail:
    return reading.get_approval(ctx, project_id, approval_id)


@router.post("/{id}/approve")
def approve_request(
    ctx: Caller, project_id: ProjectId, approval_id: ApprovalId, remark: Remark
) -> ApprovalView:
    return deciding.approve(ctx, project_id, approval_id, remark)


@router.post("/{id}/reject")
def reject_request(
    ctx: Caller, project_id: ProjectId, approval_id: ApprovalId, remark: Remark
) -> ApprovalView:
    return deciding.reject(ctx, project_id, approval_id, remark)


@router.post("/{id}/transfer")
def transfer_request(
    ctx: Caller, project_id: ProjectId, approval_id: ApprovalId, to: Transfer
) -> ApprovalView:
    return deciding.transfer(ctx, project_id, approval_id, to)


@router.post("/{id}/withdraw")
def withdraw_request(
    ctx: Caller, project_id: ProjectId, approval_id: ApprovalId, remark: Remark
) -> ApprovalView:
    return deciding.withdraw(ctx, project_id, approval_id, remark)
