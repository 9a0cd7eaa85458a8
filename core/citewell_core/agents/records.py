"""The tables of agents, their revisions, and the turns that they answered."""

from enum import StrEnum

from sqlalchemy import ForeignKey, Index, UniqueConstraint
from sqlalchemy.orm import Mapped, mapped_column, relationship

from citewell_core.conversations.records import Conversation, Message
from citewell_core.database import CreatedAt, Id, Record
from citewell_core.people.records import User
from citewell_core.projects.records import Project


class RevisionState(StrEnum):
    """An agent has at most one revision in each state but the last."""

    DRAFT = "draft"
    PREVIEW = "preview"
    PUBLISHED = "published"
    ARCHIVED = "archived"


class Agent(Record):
    __tablename__ = "agents"
    __table_args__ = (UniqueConstraint("project_id", "handle"),)

    id: Mapped[Id]
    project_id: Mapped[str] = mapped_column(ForeignKey(Project.id, ondelete="CASCADE"))
    handle: Mapped[str]
    """Made from its first name and never changed, since chat clients store it."""
    latest: Mapped[int] = mapped_column(default=1)
    """The number of its newest revision."""
    created_at: Mapped[CreatedAt]
    updated_at: Mapped[CreatedAt]


class AgentRevision(Record):
    """Only `state` ever changes, so an approval or a test run holds for exactly this content."""

    __tablename__ = "agent_revisions"

    agent_id: Mapped[str] = mapped_column(
        ForeignKey(Agent.id, ondelete="CASCADE"), primary_key=True
    )
    number: Mapped[int] = mapped_column(primary_key=True)
    state: Mapped[RevisionState] = mapped_column(default=RevisionState.DRAFT)

    name: Mapped[str]
    purpose: Mapped[str]
    instructions: Mapped[str]
    guardrails: Mapped[str]
    provider_id: Mapped[str | None]
    """No foreign key: deleting a provider must not send the agent's text to another one."""
    tools: Mapped[list[str]]
    webhooks: Mapped[list[str]]

    created_by: Mapped[str | None] = mapped_column(ForeignKey(User.id, ondelete="SET NULL"))
    created_at: Mapped[CreatedAt]

    agent: Mapped[Agent] = relationship(lazy="joined", innerjoin=True)
    author: Mapped[User | None] = relationship()


class AgentTurn(Record):
    """One question to an agent, through any door. Its text is in the conversation's messages."""

    __tablename__ = "agent_turns"
    __table_args__ = (
        Index(None, "agent_id", "created_at"),
        Index(None, "project_id", "created_at"),
    )

    question_id: Mapped[str] = mapped_column(
        ForeignKey(Message.id, ondelete="CASCADE"), primary_key=True
    )
    answer_id: Mapped[str | None] = mapped_column(
        ForeignKey(Message.id, ondelete="SET NULL"), index=True
    )
    """The turn's last message, which holds the feedback."""
    conversation_id: Mapped[str] = mapped_column(
        ForeignKey(Conversation.id, ondelete="CASCADE"), index=True
    )
    project_id: Mapped[str]
    agent_id: Mapped[str] = mapped_column(ForeignKey(Agent.id, ondelete="CASCADE"))
    revision: Mapped[int]
    user_id: Mapped[str] = mapped_column(ForeignKey(User.id, ondelete="CASCADE"))
    channel: Mapped[str]
    trial: Mapped[bool]
    """An editor or a test run chose the revision, so it is not real use."""
    completed: Mapped[bool]
    latency_ms: Mapped[int | None]
    input_tokens: Mapped[int]
    output_tokens: Mapped[int]
    citation_count: Mapped[int]
    thread: Mapped[str | None] = mapped_column(index=True)
    """A digest by which a client that resends its whole history continues the conversation."""
    created_at: Mapped[CreatedAt]

    sources: Mapped[list["TurnSource"]] = relationship(passive_deletes="all")


class TurnSource(Record):
    """A source of which the model was shown a passage."""

    __tablename__ = "agent_turn_sources"
    __table_args__ = (Index(None, "source_ref", "project_id", "question_id"),)

    question_id: Mapped[str] = mapped_column(
        ForeignKey(AgentTurn.question_id, ondelete="CASCADE"), primary_key=True
    )
    source_ref: Mapped[str] = mapped_column(primary_key=True)
    """No foreign key: what came from a restricted source stays hidden once that is deleted."""
    project_id: Mapped[str]
    """The turn's, so that a project's turns on a closed source are found without reading others."""
    cited: Mapped[bool]
    carried: Mapped[bool] = mapped_column(default=False)
    """The turn did not retrieve it, but was given text from a conversation that had."""


class UserSource(Record):
    """A source that an agent read for this user. Their chat client may keep the answer for good,
    so this outlives the conversation."""

    __tablename__ = "agent_user_sources"

    user_id: Mapped[str] = mapped_column(ForeignKey(User.id, ondelete="CASCADE"), primary_key=True)
    source_ref: Mapped[str] = mapped_column(primary_key=True)
