"""Agents, their revisions, and the conversations that editors may review."""

from typing import Annotated

from fastapi import APIRouter, Path, Query

from citewell_api.dependencies import PROJECT, Caller, ProjectId
from citewell_core.agents import diffs, editing, promotion, reading, review, writing
from citewell_core.agents.schemas import (
    AgentChanges,
    AgentContent,
    AgentView,
    CloneRequest,
    Instructions,
    Promotion,
    ProviderChoice,
    Reference,
    RevisionDiff,
    RevisionSummary,
    RevisionView,
)
from citewell_core.schema import Page, Paging

router = APIRouter(prefix=f"{PROJECT}/agents", tags=["Agents"])

AgentId = Annotated[str, Path(alias="agentId")]


@router.get("")
def list_agents(ctx: Caller, project_id: ProjectId) -> list[AgentView]:
    return reading.list_agents(ctx, project_id)


@router.post("", status_code=201)
def create_agent(ctx: Caller, project_id: ProjectId, content: AgentContent) -> AgentView:
    return editing.create_agent(ctx, project_id, content)


@router.post("/generate")
def generate_agent(ctx: Caller, project_id: ProjectId, brief: writing.Brief) -> AgentContent:
    """A model writes an agent from a description. Nothing is stored."""
    return writing.generate_agent(ctx, project_id, brief)


@router.get("/providers")
def list_agent_providers(ctx: Caller, project_id: ProjectId) -> list[ProviderChoice]:
    return reading.list_provider_choices(ctx, project_id)


@router.get("/references")
def resolve_references(ctx: Caller, project_id: ProjectId, text: Instructions) -> list[Reference]:
    """The sources that a text names, for an editor to flag the broken ones as they type."""
    return reading.resolve_references(ctx, project_id, text)


@router.get("/{agentId}")
def get_agent(ctx: Caller, project_id: ProjectId, agent_id: AgentId) -> AgentView:
    return reading.get_agent(ctx, project_id, agent_id)


@router.put("/{agentId}")
def update_agent(
    ctx: Caller, project_id: ProjectId, agent_id: AgentId, changes: AgentChanges
) -> AgentView:
    """Makes a new draft. An edit of any but the newest revision gets 409, with what changed."""
    return editing.update_agent(ctx, project_id, agent_id, changes)


@router.delete("/{agentId}", status_code=204, description=f"With {editing.DELETED_WITH_IT}.")
def delete_agent(ctx: Caller, project_id: ProjectId, agent_id: AgentId) -> None:
    editing.delete_agent(ctx, project_id, agent_id)


@router.post("/{agentId}/clone")
def clone_agent(
    ctx: Caller, project_id: ProjectId, agent_id: AgentId, request: CloneRequest
) -> AgentView:
    return editing.clone_agent(ctx, project_id, agent_id, request)


@router.post("/{agentId}/review")
def review_agent(ctx: Caller, project_id: ProjectId, agent_id: AgentId) -> writing.QualityReview:
    """A model reviews the newest revision. Nothing is stored."""
    return writing.review_agent(ctx, project_id, agent_id)


@router.get("/{agentId}/diff")
def diff_agent_revisions(
    ctx: Caller,
    project_id: ProjectId,
    agent_id: AgentId,
    before: int | None = None,
    after: int | None = None,
) -> RevisionDiff:
    return diffs.diff_revisions(ctx, project_id, agent_id, before, after)


@router.get("/{agentId}/revisions")
def list_agent_revisions(
    ctx: Caller, project_id: ProjectId, agent_id: AgentId, paging: Annotated[Paging, Query()]
) -> Page[RevisionSummary]:
    return reading.list_revisions(ctx, project_id, agent_id, paging)


@router.get("/{agentId}/revisions/{number}")
def get_agent_revision(
    ctx: Caller, project_id: ProjectId, agent_id: AgentId, number: int
) -> RevisionView:
    return reading.get_revision(ctx, project_id, agent_id, number)


@router.post("/{agentId}/revisions/{number}/revert")
def revert_agent(ctx: Caller, project_id: ProjectId, agent_id: AgentId, number: int) -> AgentView:
    return editing.revert_agent(ctx, project_id, agent_id, number)


@router.post("/{agentId}/revisions/{number}/promote")
def promote_agent_revision(
    ctx: Caller, project_id: ProjectId, agent_id: AgentId, number: int, request: Promotion
) -> AgentView:
    return promotion.promote_revision(ctx, project_id, agent_id, number, request)


@router.get("/{agentId}/conversations")
def list_agent_conversations(
    ctx: Caller, project_id: ProjectId, agent_id: AgentId, paging: Annotated[Paging, Query()]
) -> Page[review.ReviewedConversation]:
    return review.list_agent_conversations(ctx, project_id, agent_id, paging)


@router.get("/{agentId}/conversations/{id}")
def read_agent_conversation(
    ctx: Caller,
    project_id: ProjectId,
    agent_id: AgentId,
    conversation_id: Annotated[str, Path(alias="id")],
) -> review.Transcript:
    return review.read_agent_conversation(ctx, project_id, agent_id, conversation_id)
