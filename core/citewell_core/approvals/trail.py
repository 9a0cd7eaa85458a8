"""Records each step of a request."""

from sqlalchemy import select

from citewell_core.agents.access import revision_in
from citewell_core.agents.records import Agent, RevisionState
from citewell_core.approvals.records import Approval, ApprovalAction, ApprovalState, ApprovalStep
from citewell_core.context import Context


def add_step(
    ctx: Context, approval: Approval, action: ApprovalAction, comment: str, to: str | None = None
) -> None:
    """Any action but requesting and transferring closes the request."""
    approval.steps.append(
        ApprovalStep(action=action, by=ctx.actor.username, to=to, comment=comment)
    )
    if action not in (ApprovalAction.REQUESTED, ApprovalAction.TRANSFERRED):
        approval.state = ApprovalState(action)
    ctx.db.flush()


def pending_request(ctx: Context, agent: Agent) -> Approval | None:
    return ctx.db.scalar(select(Approval).filter_by(agent_id=agent.id, state=ApprovalState.PENDING))


def withdraw_outdated(ctx: Context, agent: Agent) -> None:
    """A request stands only while its diff does: from the published revision to the preview."""
    approval = pending_request(ctx, agent)
    if approval is None:
        return
    states = (RevisionState.PUBLISHED, RevisionState.PREVIEW)
    published, preview = (revision_in(ctx.db, agent, state) for state in states)
    if preview is None or preview.number != approval.revision:
        why = f"Revision {approval.revision} is no longer the preview."
    elif approval.replaces != (published.number if published else None):
        why = "The published revision has changed."
    else:
        return
    add_step(ctx, approval, ApprovalAction.WITHDRAWN, why)
