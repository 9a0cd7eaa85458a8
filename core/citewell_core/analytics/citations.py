"""Which sources earn their place, and which questions the knowledge did not answer."""

from typing import Any, TypeAlias, TypeVar

from sqlalchemy import Select, and_, func, or_, select

from citewell_core.agents.access import require_agent, require_revision, revision_in
from citewell_core.agents.records import Agent, AgentRevision, AgentTurn, RevisionState, TurnSource
from citewell_core.agents.references import refs_of
from citewell_core.analytics.schemas import (
    PagedSelection,
    Selection,
    SourceFigures,
    UncitedQuestion,
)
from citewell_core.analytics.scope import require_scope
from citewell_core.context import Context
from citewell_core.conversations.records import Message
from citewell_core.schema import Page, Schema
from citewell_core.sources.access import readable
from citewell_core.sources.records import Source, SourceState

Rows: TypeAlias = "Select[*tuple[Any, ...]]"
Item = TypeVar("Item", bound=Schema)


def list_most_cited(ctx: Context, project_id: str, asked: PagedSelection) -> Page[SourceFigures]:
    return _page(ctx, most_cited(ctx, project_id, asked), asked, SourceFigures)


def list_never_cited(ctx: Context, project_id: str, asked: PagedSelection) -> Page[SourceFigures]:
    return _page(ctx, never_cited(ctx, project_id, asked), asked, SourceFigures)


def list_uncited(ctx: Context, project_id: str, asked: PagedSelection) -> Page[UncitedQuestion]:
    return _page(ctx, uncited_questions(ctx, project_id, asked), asked, UncitedQuestion)


def most_cited(ctx: Context, project_id: str, selection: Selection) -> Rows:
    sources = _sources(ctx, project_id, selection)
    cited = sources.selected_columns.cited
    return sources.where(cited > 0).order_by(cited.desc(), Source.name, Source.ref)


def never_cited(ctx: Context, project_id: str, selection: Selection) -> Rows:
    """For one agent, only among the sources that it can search."""
    sources = _sources(ctx, project_id, selection)
    if selection.agent_id:
        agent = require_agent(ctx, project_id, selection.agent_id)
        in_use = revision_in(ctx.db, agent, RevisionState.PUBLISHED)
        named = refs_of(in_use or require_revision(ctx.db, agent))
        sources = sources.where(or_(Source.is_global, Source.ref.in_(named)))
    figures = sources.selected_columns
    most_found_first = (figures.retrieved.desc(), Source.name, Source.ref)
    return sources.where(figures.cited == 0).order_by(*most_found_first)


def uncited_questions(ctx: Context, project_id: str, selection: Selection) -> Rows:
    newest = and_(AgentRevision.agent_id == Agent.id, AgentRevision.number == Agent.latest)
    return (
        select(
            AgentTurn.created_at.label("asked_at"),
            AgentRevision.name.label("agent"),
            Message.text.label("question"),
            AgentTurn.question_id.label("id"),
            AgentTurn.conversation_id,
            AgentTurn.agent_id,
        )
        .select_from(AgentTurn)
        .join(Message, Message.id == AgentTurn.question_id)
        .join(Agent, Agent.id == AgentTurn.agent_id)
        .join(AgentRevision, newest)
        .where(require_scope(ctx, project_id, selection).turns)
        .where(AgentTurn.completed, AgentTurn.citation_count == 0)
        .order_by(AgentTurn.created_at.desc(), AgentTurn.question_id)
    )


def _sources(ctx: Context, project_id: str, selection: Selection) -> Rows:
    uses = (
        select(
            TurnSource.source_ref,
            func.count().filter(TurnSource.cited).label("cited"),
            func.count().label("retrieved"),
        )
        .join(AgentTurn, AgentTurn.question_id == TurnSource.question_id)
        .where(require_scope(ctx, project_id, selection).turns, ~TurnSource.carried)
        .group_by(TurnSource.source_ref)
        .subquery()
    )
    return (
        select(
            Source.name,
            func.coalesce(uses.c.cited, 0).label("cited"),
            func.coalesce(uses.c.retrieved, 0).label("retrieved"),
            Source.ref,
        )
        .outerjoin(uses, uses.c.source_ref == Source.ref)
        .where(Source.state == SourceState.READY, readable(ctx.actor, project_id))
    )


def count_rows(ctx: Context, rows: Rows) -> int:
    counting = select(func.count()).select_from(rows.order_by(None).subquery())
    return ctx.db.execute(counting).scalar_one()


def _page(ctx: Context, rows: Rows, paging: PagedSelection, view: type[Item]) -> Page[Item]:
    counted = rows.add_columns(func.count().over().label("total"))  # Spares a second pass.
    shown = ctx.db.execute(counted.offset(paging.offset).limit(paging.limit)).all()
    total = shown[0].total if shown else count_rows(ctx, rows)
    return Page(items=[*map(view.model_validate, shown)], total=total)
