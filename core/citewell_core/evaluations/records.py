"""The tables of evaluations, their revisions, and what the model filled in."""

from datetime import datetime
from enum import StrEnum
from typing import Any

from sqlalchemy import ForeignKey, Index
from sqlalchemy.orm import Mapped, mapped_column, relationship

from citewell_core.conversations.records import Message
from citewell_core.database import CreatedAt, Id, Record
from citewell_core.people.records import User
from citewell_core.projects.records import Project


class EvaluationScope(StrEnum):
    TURN = "turn"
    CONVERSATION = "conversation"


class ElementType(StrEnum):
    YES_NO = "yes_no"
    NUMBER = "number"
    TEXT = "text"
    CHOICE = "choice"


class ResultState(StrEnum):
    WAITING = "waiting"
    DONE = "done"
    ERROR = "error"


class Evaluation(Record):
    __tablename__ = "evaluations"

    id: Mapped[Id]
    project_id: Mapped[str] = mapped_column(ForeignKey(Project.id, ondelete="CASCADE"), index=True)
    name: Mapped[str]
    """That of its newest revision."""
    latest: Mapped[int] = mapped_column(default=1)
    active: Mapped[int | None]
    """The revision that new turns are evaluated with. Any later one is a draft."""
    created_at: Mapped[CreatedAt]


class EvaluationRevision(Record):
    """Never changes, so a result can always be read against the form that it filled in."""

    __tablename__ = "evaluation_revisions"

    evaluation_id: Mapped[str] = mapped_column(
        ForeignKey(Evaluation.id, ondelete="CASCADE"), primary_key=True
    )
    number: Mapped[int] = mapped_column(primary_key=True)
    name: Mapped[str]
    scope: Mapped[EvaluationScope]
    agent_id: Mapped[str | None]
    """None is every agent. No foreign key, or deleting one would widen it to all the others."""
    instructions: Mapped[str]
    groups: Mapped[list[dict[str, Any]]]
    created_by: Mapped[str | None] = mapped_column(ForeignKey(User.id, ondelete="SET NULL"))
    created_at: Mapped[CreatedAt]

    author: Mapped[User | None] = relationship()


class EvaluationResult(Record):
    """Also the queue. Join `AgentTurn` on `question_id` to learn who may see it."""

    __tablename__ = "evaluation_results"
    __table_args__ = (Index(None, "evaluation_id", "created_at"),)

    id: Mapped[Id]
    evaluation_id: Mapped[str] = mapped_column(ForeignKey(Evaluation.id, ondelete="CASCADE"))
    revision: Mapped[int]
    question_id: Mapped[str] = mapped_column(ForeignKey(Message.id, ondelete="CASCADE"), index=True)
    """The evaluated turn, or the last turn of the evaluated conversation."""
    conversation_id: Mapped[str] = mapped_column(index=True)
    state: Mapped[ResultState] = mapped_column(default=ResultState.WAITING)
    error: Mapped[str | None]
    due_at: Mapped[datetime | None] = mapped_column(index=True)
    tries: Mapped[int] = mapped_column(default=0)
    created_at: Mapped[CreatedAt]

    values: Mapped[list["EvaluationValue"]] = relationship(
        passive_deletes="all", order_by="EvaluationValue.position", lazy="selectin"
    )


class EvaluationValue(Record):
    """Only a result that is done has values."""

    __tablename__ = "evaluation_values"

    result_id: Mapped[str] = mapped_column(
        ForeignKey(EvaluationResult.id, ondelete="CASCADE"), primary_key=True
    )
    position: Mapped[int] = mapped_column(primary_key=True)
    group_name: Mapped[str]
    element: Mapped[str]
    """Its name, which is unique within the evaluation."""
    type: Mapped[ElementType]
    number: Mapped[float | None]
    """Also yes and no, as 1 and 0, so that their average is the share of yes."""
    text: Mapped[str | None]
    """Also the choice."""
