"""An outside service is nobody's reader, so restricted text never goes to one unasked."""

from collections.abc import Collection

from sqlalchemy import exists, or_, select
from sqlalchemy.orm import Session

from citewell_core.agents.records import AgentTurn, TurnSource
from citewell_core.sources.derived import RESTRICTED
from citewell_core.sources.records import RestrictedTombstone, Source


def drew_on_restricted(
    db: Session, conversation_id: str | None, seen_now: Collection[str] = ()
) -> bool:
    """`seen_now` are the sources of a turn that is under way, and so not yet recorded."""
    earlier = (
        select(TurnSource.source_ref)
        .join(AgentTurn, AgentTurn.question_id == TurnSource.question_id)
        .where(AgentTurn.conversation_id == conversation_id)
    )
    refs = {*seen_now, *db.scalars(earlier.distinct())}
    present = select(Source.ref).where(Source.ref.in_(refs), RESTRICTED).exists()
    deleted = exists().where(RestrictedTombstone.source_ref.in_(refs))
    return bool(refs and db.scalar(select(or_(present, deleted))))
