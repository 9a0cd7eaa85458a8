"""Lists agents and shows their revisions."""

from collections import defaultdict

from sqlalchemy import ColumnElement, or_, select

from citewell_core.agents.access import is_editor, require_agent, require_revision
from citewell_core.agents.records import Agent, AgentRevision, RevisionState
from citewell_core.agents.references import readable_names, refs_in, repair
from citewell_core.agents.schemas import (
    AgentContent,
    AgentView,
    ProviderChoice,
    Reference,
    RevisionSummary,
    RevisionView,
)
from citewell_core.context import Context
from citewell_core.projects.access import require_project
from citewell_core.projects.records import DEFAULT_PROJECT, ProjectRole
from citewell_core.providers.records import Provider
from citewell_core.schema import Page, Paging, paginate


def list_agents(ctx: Context, project_id: str) -> list[AgentView]:
    require_project(ctx, project_id, ProjectRole.VIEWER)
    return _views(ctx, project_id)


def get_agent(ctx: Context, project_id: str, agent_id: str) -> AgentView:
    require_agent(ctx, project_id, agent_id, ProjectRole.VIEWER)
    return _views(ctx, project_id, Agent.id == agent_id)[0]


def list_revisions(
    ctx: Context, project_id: str, agent_id: str, paging: Paging
) -> Page[RevisionSummary]:
    require_agent(ctx, project_id, agent_id)
    query = select(AgentRevision).filter_by(agent_id=agent_id).order_by(AgentRevision.number.desc())
    return paginate(ctx.db, query, paging, summary_of)


def get_revision(
    ctx: Context, project_id: str, agent_id: str, number: int | None = None
) -> RevisionView:
    revision = require_revision(ctx.db, require_agent(ctx, project_id, agent_id), number)
    return RevisionView(
        **dict(summary_of(revision)),
        content=AgentContent.model_validate(revision),
        references=resolve_references(ctx, project_id, revision.instructions),
    )


def resolve_references(ctx: Context, project_id: str, text: str) -> list[Reference]:
    require_project(ctx, project_id, ProjectRole.EDITOR)
    refs = refs_in(repair(text))
    names = readable_names(ctx, project_id, refs)
    return [Reference(ref=ref, name=names.get(ref)) for ref in refs]


def list_provider_choices(ctx: Context, project_id: str) -> list[ProviderChoice]:
    """Just enough for an editor to pick one, which takes no right to manage providers."""
    require_project(ctx, project_id, ProjectRole.EDITOR)
    enabled = select(Provider).where(Provider.enabled).order_by(Provider.name)
    return [*map(ProviderChoice.model_validate, ctx.db.scalars(enabled))]


def summary_of(revision: AgentRevision) -> RevisionSummary:
    author = revision.author
    return RevisionSummary(
        number=revision.number,
        state=revision.state,
        name=revision.name,
        author=(author.display_name or author.username) if author else None,
        created_at=revision.created_at,
    )


def model_name(agent: Agent) -> str:
    in_default = agent.project_id == DEFAULT_PROJECT
    return agent.handle if in_default else f"{agent.handle}.{agent.project_id}"


def _views(ctx: Context, project_id: str, *among: ColumnElement[bool]) -> list[AgentView]:
    in_use = or_(
        AgentRevision.state != RevisionState.ARCHIVED, AgentRevision.number == Agent.latest
    )
    query = select(AgentRevision).join(Agent).where(Agent.project_id == project_id, in_use, *among)
    by_agent: dict[Agent, list[AgentRevision]] = defaultdict(list)
    for revision in ctx.db.scalars(query.order_by(AgentRevision.number)):
        by_agent[revision.agent].append(revision)
    editor, views = is_editor(ctx, project_id), []
    for agent, revisions in by_agent.items():
        in_state = {revision.state: revision for revision in revisions}
        published, preview = map(in_state.get, (RevisionState.PUBLISHED, RevisionState.PREVIEW))
        if shown := revisions[-1] if editor else published:
            views.append(
                AgentView(
                    id=agent.id,
                    project_id=project_id,
                    model=model_name(agent),
                    name=shown.name,
                    purpose=shown.purpose,
                    published=published.number if published else None,
                    preview=preview.number if preview and editor else None,
                    latest=agent.latest if editor else None,
                    updated_at=agent.updated_at if editor else shown.created_at,
                )
            )
    return sorted(views, key=lambda view: view.name.casefold())
