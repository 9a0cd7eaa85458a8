"""Moves a revision from draft to preview to published, or retires it."""

from sqlalchemy import update
from sqlalchemy.orm import Session

from citewell_core.agents.access import require_agent, require_revision
from citewell_core.agents.editing import revert_agent
from citewell_core.agents.reading import get_agent
from citewell_core.agents.records import Agent, AgentRevision, RevisionState
from citewell_core.agents.schemas import AgentView, Promotion
from citewell_core.approvals.requirement import is_required
from citewell_core.approvals.trail import withdraw_outdated
from citewell_core.context import Context
from citewell_core.database import now
from citewell_core.errors import Conflict, Denied

_ORDER = list(RevisionState)


def promote_revision(
    ctx: Context, project_id: str, agent_id: str, number: int, promotion: Promotion
) -> AgentView:
    """Archiving the published revision takes the agent out of use, which needs no approval."""
    agent, state = require_agent(ctx, project_id, agent_id), RevisionState(promotion.to)
    if state is RevisionState.PUBLISHED and is_required(ctx.db, project_id):
        raise Denied("This project publishes only by approval. Request publication instead.")
    lock(ctx.db, agent)
    move(ctx, require_revision(ctx.db, agent, number), state)
    return get_agent(ctx, project_id, agent_id)


def lock(db: Session, agent: Agent) -> None:
    """Makes changes of one agent's states and requests take turns, and rereads them."""
    db.execute(update(Agent).filter_by(id=agent.id).values(updated_at=now()))
    db.expire_all()


def move(ctx: Context, revision: AgentRevision, state: RevisionState) -> None:
    """Archives the revision that held that state. The caller has checked, and holds the lock."""
    if _ORDER.index(state) <= _ORDER.index(revision.state):
        raise Conflict(
            f"Revision {revision.number} is already {revision.state}. Revert to it for a new draft."
        )
    if state is not RevisionState.ARCHIVED:
        ctx.db.execute(
            update(AgentRevision)
            .filter_by(agent_id=revision.agent_id, state=state)
            .values(state=RevisionState.ARCHIVED)
        )
    revision.state = state
    ctx.db.flush()
    agent = revision.agent
    withdraw_outdated(ctx, agent)
    # Editors work on the newest revision, so it must remain one that can be published.
    if require_revision(ctx.db, agent).state is RevisionState.ARCHIVED:
        revert_agent(ctx, agent.project_id, agent.id, agent.latest)
