"""Creates, edits, reverts, clones and deletes agents. Each of these can only make a draft."""

import itertools
import re
import unicodedata

from sqlalchemy import delete, or_, select, update

from citewell_core.agents.access import require_agent, require_revision
from citewell_core.agents.diffs import diff_revisions
from citewell_core.agents.reading import get_agent, summary_of
from citewell_core.agents.records import Agent, AgentRevision, RevisionState
from citewell_core.agents.schemas import AgentChanges, AgentContent, AgentView, CloneRequest
from citewell_core.context import Context
from citewell_core.conversations.records import Conversation
from citewell_core.database import now
from citewell_core.errors import Conflict, NotFound
from citewell_core.projects.access import require_project
from citewell_core.projects.records import ProjectRole
from citewell_core.providers.records import Provider

_HANDLE_CHARACTERS = 40
DELETED_WITH_IT = (
    "its revisions, its approval trail, its test runs, and everyone's conversations with it, with "
    "their analytics and evaluations"
)


def create_agent(ctx: Context, project_id: str, content: AgentContent) -> AgentView:
    require_project(ctx, project_id, ProjectRole.EDITOR)
    agent = Agent(project_id=project_id, handle=_free_handle(ctx, project_id, content.name))
    ctx.db.add(agent)
    ctx.db.flush()
    return _add_draft(ctx, agent, content)


def update_agent(ctx: Context, project_id: str, agent_id: str, changes: AgentChanges) -> AgentView:
    """An edit that changes nothing makes no revision."""
    agent = require_agent(ctx, project_id, agent_id)
    base = AgentContent.model_validate(require_revision(ctx.db, agent, changes.base_revision))
    content = AgentContent.model_validate(dict(base) | changes.given())
    if content == base and changes.base_revision == agent.latest:
        return get_agent(ctx, project_id, agent_id)
    _take_next_number(ctx, agent, changes.base_revision)
    return _add_draft(ctx, agent, content)


def revert_agent(ctx: Context, project_id: str, agent_id: str, number: int) -> AgentView:
    """Copies an earlier revision into a new draft."""
    agent = require_agent(ctx, project_id, agent_id)
    content = AgentContent.model_validate(require_revision(ctx.db, agent, number))
    _take_next_number(ctx, agent, agent.latest)
    return _add_draft(ctx, agent, content)


def clone_agent(ctx: Context, project_id: str, agent_id: str, request: CloneRequest) -> AgentView:
    agent = require_agent(ctx, project_id, agent_id)
    content = AgentContent.model_validate(require_revision(ctx.db, agent, request.revision))
    content.name = request.name or f"{content.name[:240]} (copy)"
    return create_agent(ctx, project_id, content)


def delete_agent(ctx: Context, project_id: str, agent_id: str) -> None:
    """Every door tells its user `DELETED_WITH_IT`."""
    agent = require_agent(ctx, project_id, agent_id)
    address = Conversation.agent_id
    ctx.db.execute(
        delete(Conversation).where(or_(address == agent.id, address.startswith(f"{agent.id}:")))
    )
    ctx.db.delete(agent)
    ctx.db.flush()


def _take_next_number(ctx: Context, agent: Agent, base: int) -> None:
    taken = ctx.db.scalar(
        update(Agent)
        .filter_by(id=agent.id, latest=base)
        .values(latest=base + 1, updated_at=now())
        .returning(Agent.id)
        .execution_options(synchronize_session=False)
    )
    ctx.db.refresh(agent)
    if not taken:
        author = summary_of(require_revision(ctx.db, agent)).author or "someone"
        changed = diff_revisions(ctx, agent.project_id, agent.id, base, None).fields
        what = ", ".join(each.field for each in changed) or "nothing"
        raise Conflict(
            f"Your edit was not saved: it is based on revision {base}, and {author} has since "
            f"saved revision {agent.latest}. Changed: {what}."
        )


def _add_draft(ctx: Context, agent: Agent, content: AgentContent) -> AgentView:
    if content.provider_id and not ctx.db.get(Provider, content.provider_id):
        raise NotFound(f"There is no model provider {content.provider_id!r}.")
    ctx.db.execute(
        update(AgentRevision)
        .filter_by(agent_id=agent.id, state=RevisionState.DRAFT)
        .values(state=RevisionState.ARCHIVED)
    )
    ctx.db.add(
        AgentRevision(
            agent_id=agent.id, number=agent.latest, created_by=ctx.actor.id, **dict(content)
        )
    )
    ctx.db.flush()
    return get_agent(ctx, agent.project_id, agent.id)


def _free_handle(ctx: Context, project_id: str, name: str) -> str:
    plain = unicodedata.normalize("NFKD", name).encode("ascii", "ignore").decode().lower()
    stem = "-".join(re.findall(r"[a-z0-9]+", plain[:_HANDLE_CHARACTERS])) or "agent"
    taken = set(ctx.db.scalars(select(Agent.handle).filter_by(project_id=project_id)))
    numbered = (f"{stem}-{number}" for number in itertools.count(2))
    return next(each for each in itertools.chain([stem], numbered) if each not in taken)
