"""An outside service is nobody's reader, so restricted text never goes to one unasked."""

from collections.abc import Collection

from sqlalchemy.orm import Session

from citewell_core.agents.turns import sources_read_in
from citewell_core.sources.derived import restricted_among


def drew_on_restricted(
    db: Session, conversation_id: str | None, seen_now: Collection[str] = ()
) -> bool:
    """`seen_now` are the sources of a turn that is under way, and so not yet recorded."""
    refs = {*seen_now, *sources_read_in(db, conversation_id)}
    return bool(refs and restricted_among(db, refs))
