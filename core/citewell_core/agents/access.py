"""Who may use an agent: members talk to the published revision, and editors do all else."""

from sqlalchemy import select
from sqlalchemy.orm import Session

from citewell_core.agents.records import Agent, AgentRevision, RevisionState
from citewell_core.context import Context
from citewell_core.errors import NotFound
from citewell_core.projects.access import project_role, require_project
from citewell_core.projects.records import ProjectRole
from citewell_core.schema import MAX_OFFSET


def is_editor(ctx: Context, project_id: str) -> bool:
    return project_role(ctx, project_id) in (ProjectRole.EDITOR, ProjectRole.OWNER)


def require_agent(
    ctx: Context, project_id: str, agent_id: str, least: ProjectRole = ProjectRole.EDITOR
) -> Agent:
    """An agent that is not published does not exist for viewers."""
    require_project(ctx, project_id, least)
    agent = ctx.db.get(Agent, agent_id)
    if agent is None or agent.project_id != project_id:
        raise _no_agent(agent_id)
    if not is_editor(ctx, project_id) and not revision_in(ctx.db, agent, RevisionState.PUBLISHED):
        raise _no_agent(agent_id)
    return agent


def require_revision(db: Session, agent: Agent, number: int | None = None) -> AgentRevision:
    """The newest, unless a number is given."""
    number = agent.latest if number is None else number
    revision = db.get(AgentRevision, (agent.id, number)) if 0 < number <= MAX_OFFSET else None
    if revision is None:
        raise NotFound(f"This agent has no revision {number}.")
    return revision


def revision_in(db: Session, agent: Agent, state: RevisionState) -> AgentRevision | None:
    return db.scalar(select(AgentRevision).filter_by(agent_id=agent.id, state=state))


def revision_at(ctx: Context, address: str) -> AgentRevision:
    """`ID` is the published revision. `ID:draft`, `ID:preview` and `ID:7` are for editors."""
    agent_id, chosen, which = address.partition(":")
    agent = ctx.db.get(Agent, agent_id)
    if agent is None or project_role(ctx, agent.project_id) is None:
        raise _no_agent(agent_id)
    require_agent(ctx, agent.project_id, agent_id, ProjectRole.VIEWER)
    if chosen:
        require_project(ctx, agent.project_id, ProjectRole.EDITOR)
    if which == RevisionState.DRAFT:
        return require_revision(ctx.db, agent)
    if which.isdecimal() and len(which) < 10:
        return require_revision(ctx.db, agent, int(which))
    state = which or RevisionState.PUBLISHED
    if state in (RevisionState.PREVIEW, RevisionState.PUBLISHED) and (
        revision := revision_in(ctx.db, agent, RevisionState(state))
    ):
        return revision
    raise NotFound(f"This agent has no {state} revision.")


def _no_agent(agent_id: str) -> NotFound:
    return NotFound(f"There is no agent {agent_id!r} that you may use.")
