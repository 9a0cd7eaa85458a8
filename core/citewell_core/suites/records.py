"""The tables of test suites, their questions, and their runs."""

from datetime import datetime
from enum import StrEnum
from typing import Any

from sqlalchemy import ForeignKey, Index, select
from sqlalchemy.orm import Mapped, column_property, mapped_column, relationship

from citewell_core.agents.records import Agent
from citewell_core.database import CreatedAt, Id, Record
from citewell_core.ingestion.records import Lease
from citewell_core.people.records import User
from citewell_core.projects.records import Project


class RunState(StrEnum):
    QUEUED = "queued"
    RUNNING = "running"
    FINISHED = "finished"
    FAILED = "failed"


class Verdict(StrEnum):
    PASSED = "passed"
    FAILED = "failed"
    ERROR = "error"  # The agent or the judge gave nothing usable, so this is no score.


class Suite(Record):
    __tablename__ = "suites"

    id: Mapped[Id]
    project_id: Mapped[str] = mapped_column(ForeignKey(Project.id, ondelete="CASCADE"), index=True)
    name: Mapped[str]
    agent_id: Mapped[str | None] = mapped_column(ForeignKey(Agent.id, ondelete="SET NULL"))
    """None tests the search over the whole project."""
    version: Mapped[int] = mapped_column(default=1)
    created_at: Mapped[CreatedAt]


class _Question:
    number: Mapped[int]
    question: Mapped[str]
    source_ref: Mapped[str | None]
    page: Mapped[int | None]
    must_say: Mapped[str]
    version: Mapped[int] = mapped_column(default=1)


class Origin:
    """A source that a text may have been drawn from. Only its readers see that text."""

    source_ref: Mapped[str] = mapped_column(primary_key=True)


class Case(_Question, Record):
    __tablename__ = "suite_cases"

    id: Mapped[Id]
    suite_id: Mapped[str] = mapped_column(ForeignKey(Suite.id, ondelete="CASCADE"), index=True)

    origins: Mapped[list["CaseOrigin"]] = relationship(passive_deletes="all")


class CaseOrigin(Origin, Record):
    __tablename__ = "suite_case_origins"

    case_id: Mapped[str] = mapped_column(ForeignKey(Case.id, ondelete="CASCADE"), primary_key=True)


class SuiteRun(Record):
    __tablename__ = "suite_runs"
    __table_args__ = (Index(None, "suite_id", "created_at"),)

    id: Mapped[Id]
    suite_id: Mapped[str] = mapped_column(ForeignKey(Suite.id, ondelete="CASCADE"))
    agent_id: Mapped[str | None] = mapped_column(
        ForeignKey(Agent.id, ondelete="CASCADE"), index=True
    )
    revision: Mapped[int | None]
    user_id: Mapped[str | None] = mapped_column(ForeignKey(User.id, ondelete="SET NULL"))
    top_k: Mapped[int]
    judge: Mapped[bool]
    state: Mapped[RunState] = mapped_column(default=RunState.QUEUED, index=True)
    message: Mapped[str | None]
    """Why it failed, or why it judges no answers."""
    dagster_run_id: Mapped[str] = mapped_column(unique=True)
    created_at: Mapped[CreatedAt]
    finished_at: Mapped[datetime | None]

    # Read in the same statement as `state`, so that a run that just finished never looks dead.
    leased_until: Mapped[datetime | None] = column_property(
        select(Lease.expires_at).where(Lease.run_id == dagster_run_id).scalar_subquery()
    )
    suite: Mapped[Suite] = relationship(lazy="joined", innerjoin=True)
    starter: Mapped[User | None] = relationship()


class CaseResult(_Question, Record):
    """A copy of a question as it was when the run was started, and how it did."""

    __tablename__ = "suite_results"

    id: Mapped[Id]
    run_id: Mapped[str] = mapped_column(ForeignKey(SuiteRun.id, ondelete="CASCADE"), index=True)
    case_id: Mapped[str]
    done: Mapped[bool] = mapped_column(default=False)
    rank: Mapped[int | None]
    """Of the first passage from the expected place; none is a miss."""
    hits: Mapped[list[dict[str, Any]]] = mapped_column(default=list)
    answer: Mapped[str | None]
    unsupported: Mapped[list[str]] = mapped_column(default=list, server_default="[]")
    verdict: Mapped[Verdict | None]
    reason: Mapped[str | None]

    origins: Mapped[list["ResultOrigin"]] = relationship(passive_deletes="all")


class ResultOrigin(Origin, Record):
    __tablename__ = "suite_result_origins"

    result_id: Mapped[str] = mapped_column(
        ForeignKey(CaseResult.id, ondelete="CASCADE"), primary_key=True, index=True
    )
    of_answer: Mapped[bool] = mapped_column(default=False)
    """The agent read it, but the question does not come from it."""
