"""Makes, decides, transfers and withdraws publication requests."""

from collections.abc import Callable

from citewell_core.agents.access import require_agent, require_revision, revision_in
from citewell_core.agents.promotion import lock, move
from citewell_core.agents.records import RevisionState
from citewell_core.approvals import rules
from citewell_core.approvals.reading import view_of
from citewell_core.approvals.records import Approval, ApprovalAction
from citewell_core.approvals.schemas import ApprovalView, NewApproval, Remark, Transfer
from citewell_core.approvals.trail import add_step, pending_request
from citewell_core.context import Context
from citewell_core.errors import CitewellError, Conflict, Invalid
from citewell_core.people.records import User


def request_publication(ctx: Context, project_id: str, new: NewApproval) -> ApprovalView:
    """The revision becomes the preview, where it stays as it is while editing goes on."""
    agent = require_agent(ctx, project_id, new.agent_id)
    lock(ctx.db, agent)
    revision = require_revision(ctx.db, agent, new.revision)
    if revision.state is not RevisionState.PREVIEW:
        move(ctx, revision, RevisionState.PREVIEW)
    elif pending_request(ctx, agent):
        raise Conflict(f"Revision {revision.number} already waits for approval.")
    published = revision_in(ctx.db, agent, RevisionState.PUBLISHED)
    approval = Approval(
        agent=agent,
        revision=revision.number,
        replaces=published.number if published else None,
        requester_id=ctx.actor.id,
    )
    ctx.db.add(approval)
    reviewer = _assign(ctx, approval, new.reviewer) if new.reviewer else None
    add_step(ctx, approval, ApprovalAction.REQUESTED, new.comment, reviewer)
    return view_of(ctx, approval)


def approve(ctx: Context, project_id: str, approval_id: str, remark: Remark) -> ApprovalView:
    """Publishes the revision that was asked for, whatever has been drafted since."""
    approval = _take(ctx, project_id, approval_id, rules.objection_to_deciding)
    add_step(ctx, approval, ApprovalAction.APPROVED, remark.comment)
    move(ctx, require_revision(ctx.db, approval.agent, approval.revision), RevisionState.PUBLISHED)
    return view_of(ctx, approval)


def reject(ctx: Context, project_id: str, approval_id: str, remark: Remark) -> ApprovalView:
    approval = _take(ctx, project_id, approval_id, rules.objection_to_deciding)
    add_step(ctx, approval, ApprovalAction.REJECTED, remark.comment)
    return view_of(ctx, approval)


def transfer(ctx: Context, project_id: str, approval_id: str, to: Transfer) -> ApprovalView:
    approval = _take(ctx, project_id, approval_id, rules.objection_to_deciding)
    reviewer = _assign(ctx, approval, to.reviewer)
    add_step(ctx, approval, ApprovalAction.TRANSFERRED, to.comment, reviewer)
    return view_of(ctx, approval)


def withdraw(ctx: Context, project_id: str, approval_id: str, remark: Remark) -> ApprovalView:
    approval = _take(ctx, project_id, approval_id, rules.objection_to_withdrawing)
    add_step(ctx, approval, ApprovalAction.WITHDRAWN, remark.comment)
    return view_of(ctx, approval)


def _take(
    ctx: Context,
    project_id: str,
    approval_id: str,
    objection_to: Callable[[Context, Approval], CitewellError | None],
) -> Approval:
    approval = rules.require_approval(ctx, project_id, approval_id)
    lock(ctx.db, approval.agent)
    if objection := objection_to(ctx, approval):
        raise objection
    return approval


def _assign(ctx: Context, approval: Approval, username: str) -> str:
    able = rules.possible_reviewers(approval.agent.project_id)
    reviewer = ctx.db.scalar(able.where(User.username == username.lower()))
    if reviewer is None:
        raise Invalid(f"{username!r} is not an editor or owner of this project.")
    if reviewer.id == approval.requester_id:
        raise Invalid("Nobody decides their own request.")
    if reviewer.id in rules.authors_of(ctx, approval):
        raise Invalid(f"{reviewer.username} wrote some of these changes, so cannot decide on them.")
    approval.reviewer_id = reviewer.id
    return reviewer.username
