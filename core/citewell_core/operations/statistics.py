"""Figures about the whole installation, for monitoring."""

from dataclasses import dataclass
from datetime import timedelta

from sqlalchemy import func, select
from sqlalchemy.orm import Session

from citewell_core.database import now
from citewell_core.ingestion.queue import IS_OPEN
from citewell_core.ingestion.records import Revision, Stage
from citewell_core.sources.records import Source, SourceState


@dataclass(frozen=True, slots=True)
class Statistics:
    sources: int
    chunks: int
    ingestions_waiting: int
    ingestions_running: int
    ingestions_finished_last_hour: int
    ingestions_failed_last_hour: int
    oldest_open_ingestion_seconds: float


def statistics(db: Session) -> Statistics:
    ready = select(func.count(), func.coalesce(func.sum(Source.chunk_count), 0))
    sources, chunks = db.execute(ready.where(Source.state == SourceState.READY)).one()
    recent = IS_OPEN | (Revision.finished_at > now() - timedelta(hours=1))
    by_stage = select(Revision.stage, func.count()).where(recent).group_by(Revision.stage)
    stages = dict(db.execute(by_stage).all())
    oldest = db.scalar(select(func.min(Revision.created_at)).where(IS_OPEN))
    return Statistics(
        sources=sources,
        chunks=chunks,
        ingestions_waiting=stages.pop(Stage.INITIALIZING, 0),
        ingestions_finished_last_hour=stages.pop(Stage.FINISHED, 0),
        ingestions_failed_last_hour=stages.pop(Stage.FAILED, 0),
        ingestions_running=sum(stages.values()),
        oldest_open_ingestion_seconds=(now() - oldest).total_seconds() if oldest else 0,
    )
