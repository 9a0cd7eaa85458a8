"""Lists and shows publication requests, which are for editors since they show drafts."""

from sqlalchemy import select
from sqlalchemy.orm import contains_eager, selectinload

from citewell_core.agents.access import require_revision
from citewell_core.agents.diffs import diff_revisions
from citewell_core.agents.records import Agent
from citewell_core.approvals import rules
from citewell_core.approvals.records import Approval, ApprovalState
from citewell_core.approvals.schemas import (
    ApprovalDetail,
    ApprovalQuery,
    ApprovalView,
    Reviewer,
    StepView,
)
from citewell_core.context import Context
from citewell_core.people.records import User
from citewell_core.projects.access import require_project, role_read_once
from citewell_core.projects.records import ProjectRole
from citewell_core.schema import Page, paginate

_LATEST_FIRST = (
    select(Approval)
    .join(Agent)
    .options(contains_eager(Approval.agent), selectinload(Approval.steps))
    .order_by(Approval.created_at.desc(), Approval.id)
)


def list_approvals(ctx: Context, project_id: str, query: ApprovalQuery) -> Page[ApprovalView]:
    require_project(ctx, project_id, ProjectRole.EDITOR)
    chosen = _LATEST_FIRST.where(Agent.project_id == project_id)
    if query.state:
        chosen = chosen.where(Approval.state == query.state)
    if query.agent_id:
        chosen = chosen.where(Approval.agent_id == query.agent_id)
    with role_read_once(ctx, project_id):
        return paginate(ctx.db, chosen, query, lambda approval: view_of(ctx, approval))


def list_todo(ctx: Context) -> list[ApprovalView]:
    """What the caller can decide now, in every project."""
    pending = ctx.db.scalars(_LATEST_FIRST.where(Approval.state == ApprovalState.PENDING)).all()
    return [view_of(ctx, each) for each in pending if not rules.objection_to_deciding(ctx, each)]


def get_approval(ctx: Context, project_id: str, approval_id: str) -> ApprovalDetail:
    approval = rules.require_approval(ctx, project_id, approval_id)
    return ApprovalDetail(
        **dict(view_of(ctx, approval)),
        diff=diff_revisions(
            ctx, project_id, approval.agent_id, approval.replaces, approval.revision
        ),
        steps=[StepView.model_validate(step) for step in approval.steps],
    )


def list_reviewers(ctx: Context, project_id: str) -> list[Reviewer]:
    require_project(ctx, project_id, ProjectRole.EDITOR)
    others = rules.possible_reviewers(project_id).where(User.id != ctx.actor.id)
    return [*map(Reviewer.model_validate, ctx.db.scalars(others.order_by(User.username)))]


def view_of(ctx: Context, approval: Approval) -> ApprovalView:
    reviewer = rules.reviewer_of(ctx, approval)
    return ApprovalView(
        id=approval.id,
        project_id=approval.agent.project_id,
        agent_id=approval.agent_id,
        agent_name=require_revision(ctx.db, approval.agent, approval.revision).name,
        revision=approval.revision,
        replaces=approval.replaces,
        state=approval.state,
        requester=approval.steps[0].by,
        reviewer=reviewer.username if reviewer else None,
        can_decide=rules.objection_to_deciding(ctx, approval) is None,
        can_withdraw=rules.objection_to_withdrawing(ctx, approval) is None,
        created_at=approval.created_at,
    )
