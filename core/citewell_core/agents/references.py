"""The `@knowledge:{ref};` references by which an agent's text names its sources."""

import re
from collections.abc import Collection

from sqlalchemy import ColumnElement, select

from citewell_core.agents.records import AgentRevision
from citewell_core.context import Context
from citewell_core.sources.access import LISTED, readable
from citewell_core.sources.derived import RESTRICTED
from citewell_core.sources.records import Source

# People and models copy the braces from the manual, add a space, or drop the semicolon.
_REFERENCE = re.compile(r"@knowledge:(?: (?=[0-9a-f]{16}\b))?\{?([a-z0-9_-]+)\}?;?", re.IGNORECASE)


def reference_to(ref: str) -> str:
    return f"@knowledge:{ref.lower()};"


def repair(text: str) -> str:
    return _REFERENCE.sub(lambda found: reference_to(found[1]), text)


def without_reference(text: str, ref: str) -> str:
    return text.replace(reference_to(ref), "").strip()


def refs_in(text: str) -> list[str]:
    return list(dict.fromkeys(_REFERENCE.findall(text)))


def refs_of(revision: AgentRevision) -> list[str]:
    return refs_in(revision.instructions)


def readable_names(
    ctx: Context, project_id: str, refs: Collection[str], *among: ColumnElement[bool]
) -> dict[str, str]:
    """A source that is hidden from the caller is missing, like one that never existed."""
    if not refs:
        return {}
    known = select(Source.ref, Source.name).where(
        Source.ref.in_(refs), Source.state.in_(LISTED), readable(ctx.actor, project_id), *among
    )
    return {row.ref: row.name for row in ctx.db.execute(known)}


def spell_out(ctx: Context, revision: AgentRevision) -> str:
    """The instructions as the model reads them.

    A restricted source goes unnamed even for its readers: an answer could repeat the name in a
    conversation that other editors review.
    """
    project_id, refs = revision.agent.project_id, refs_of(revision)
    words = dict.fromkeys(readable_names(ctx, project_id, refs), "the source")
    for ref, name in readable_names(ctx, project_id, refs, ~RESTRICTED).items():
        words[ref] = f"the source {name!r}"

    def spelled(found: re.Match[str]) -> str:
        ref = found[1]
        return f"{words[ref]} (ref {ref})" if ref in words else "an unavailable source"

    return _REFERENCE.sub(spelled, revision.instructions)
