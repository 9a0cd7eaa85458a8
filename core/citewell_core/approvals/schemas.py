"""What callers say about a publication request, and what they are told."""

from datetime import datetime

from pydantic import Field

from citewell_core.agents.schemas import Number, RevisionDiff
from citewell_core.approvals.records import ApprovalAction, ApprovalState
from citewell_core.schema import Name, Paging, Schema, ShortText


class Remark(Schema):
    comment: ShortText = ""


class NewApproval(Remark):
    agent_id: Name
    revision: Number
    reviewer: Name | None = Field(default=None, description="A username; none is any editor.")


class Transfer(Remark):
    reviewer: Name = Field(description="A username.")


class ApprovalQuery(Paging):
    state: ApprovalState | None = None
    agent_id: Name | None = None


class StepView(Schema):
    action: ApprovalAction
    by: str
    to: str | None
    comment: str
    created_at: datetime


class ApprovalView(Schema):
    id: str
    project_id: str
    agent_id: str
    agent_name: str
    revision: int
    replaces: int | None
    state: ApprovalState
    requester: str
    reviewer: str | None
    can_decide: bool
    can_withdraw: bool
    created_at: datetime


class ApprovalDetail(ApprovalView):
    diff: RevisionDiff
    steps: list[StepView]


class Reviewer(Schema):
    username: str
    display_name: str
