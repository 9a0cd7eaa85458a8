"""The tables of publication requests, and of the projects that require them."""

from enum import StrEnum

from sqlalchemy import ForeignKey
from sqlalchemy.orm import Mapped, mapped_column, relationship

from citewell_core.agents.records import Agent
from citewell_core.database import CreatedAt, Id, Record
from citewell_core.people.records import User
from citewell_core.projects.records import Project


class ApprovalState(StrEnum):
    PENDING = "pending"
    APPROVED = "approved"
    REJECTED = "rejected"
    WITHDRAWN = "withdrawn"


class ApprovalAction(StrEnum):
    REQUESTED = "requested"
    TRANSFERRED = "transferred"
    APPROVED = "approved"
    REJECTED = "rejected"
    WITHDRAWN = "withdrawn"


class ApprovalRequirement(Record):
    """A project with a row here publishes only by approval."""

    __tablename__ = "approval_requirements"

    project_id: Mapped[str] = mapped_column(
        ForeignKey(Project.id, ondelete="CASCADE"), primary_key=True
    )


def _person() -> Mapped[str | None]:
    return mapped_column(ForeignKey(User.id, ondelete="SET NULL"))


class Approval(Record):
    __tablename__ = "approvals"

    id: Mapped[Id]
    agent_id: Mapped[str] = mapped_column(ForeignKey(Agent.id, ondelete="CASCADE"), index=True)
    revision: Mapped[int]
    replaces: Mapped[int | None]
    """The revision that was published when it was asked for."""
    state: Mapped[ApprovalState] = mapped_column(default=ApprovalState.PENDING)
    requester_id: Mapped[str | None] = _person()
    reviewer_id: Mapped[str | None] = _person()
    """None leaves it to any other editor."""
    created_at: Mapped[CreatedAt]

    agent: Mapped[Agent] = relationship()
    steps: Mapped[list["ApprovalStep"]] = relationship(
        order_by="ApprovalStep.id", passive_deletes="all"
    )


class ApprovalStep(Record):
    __tablename__ = "approval_steps"

    id: Mapped[int] = mapped_column(primary_key=True)
    approval_id: Mapped[str] = mapped_column(
        ForeignKey(Approval.id, ondelete="CASCADE"), index=True
    )
    action: Mapped[ApprovalAction]
    by: Mapped[str]
    """Usernames, so that the trail outlives the accounts."""
    to: Mapped[str | None]
    comment: Mapped[str]
    created_at: Mapped[CreatedAt]
