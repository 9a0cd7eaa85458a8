"""What differs between two revisions, line by line."""

from collections.abc import Iterator
from difflib import SequenceMatcher

from pydantic.alias_generators import to_camel
from sqlalchemy import select

from citewell_core.agents.access import require_agent, require_revision
from citewell_core.agents.records import AgentRevision
from citewell_core.agents.references import readable_names, refs_of
from citewell_core.agents.schemas import AgentContent, DiffPart, FieldDiff, RevisionDiff
from citewell_core.context import Context
from citewell_core.integrations.records import Integration
from citewell_core.providers.records import Provider

_MARKS = {"added": "+", "removed": "-"}


def diff_revisions(
    ctx: Context, project_id: str, agent_id: str, before: int | None, after: int | None
) -> RevisionDiff:
    """With no `before`, everything is new. With no `after`, it is the newest revision."""
    agent = require_agent(ctx, project_id, agent_id)
    newer = require_revision(ctx.db, agent, after)
    old = _lines(ctx, require_revision(ctx.db, agent, before)) if before else {}
    fields = [
        FieldDiff(field=to_camel(field), lines=list(_compare(old.get(field, []), lines)))
        for field, lines in _lines(ctx, newer).items()
        if lines != old.get(field, [])
    ]
    return RevisionDiff(before=before, after=newer.number, fields=fields)


def as_text(diff: RevisionDiff) -> str:
    """Only the changed lines, marked as in a patch."""
    lines = []
    for field in diff.fields:
        lines.append(f"{field.field}:")
        lines += [f"{_MARKS[line.kind]} {line.text}" for line in field.lines if line.kind in _MARKS]
    return "\n".join(lines) or "Nothing differs."


def _lines(ctx: Context, revision: AgentRevision) -> dict[str, list[str]]:
    """Ids mean nothing to a reviewer, so the provider, sources and webhooks are named as well."""
    content = dict(AgentContent.model_validate(revision))
    if provider_id := content.pop("provider_id"):
        provider = ctx.db.get(Provider, provider_id)
        provider_id = f"{provider.name if provider else 'A deleted provider'} ({provider_id})"
    refs = refs_of(revision)
    names = readable_names(ctx, revision.agent.project_id, refs)
    content["webhooks"] = [_webhook(ctx, revision, id_) for id_ in revision.webhooks]
    content["provider"] = provider_id or ""
    content["sources"] = [f"{names.get(ref, 'An unavailable source')} ({ref})" for ref in refs]
    return {
        field: value.splitlines() if isinstance(value, str) else value
        for field, value in content.items()
    }


def _webhook(ctx: Context, revision: AgentRevision, webhook_id: str) -> str:
    own = select(Integration.name).filter_by(id=webhook_id, project_id=revision.agent.project_id)
    return f"{ctx.db.scalar(own) or 'A deleted webhook'} ({webhook_id})"


def _compare(old: list[str], new: list[str]) -> Iterator[DiffPart]:
    for tag, old_from, old_to, new_from, new_to in SequenceMatcher(None, old, new).get_opcodes():
        if tag == "equal":
            yield from (DiffPart(kind="same", text=line) for line in old[old_from:old_to])
        else:
            yield from (DiffPart(kind="removed", text=line) for line in old[old_from:old_to])
            yield from (DiffPart(kind="added", text=line) for line in new[new_from:new_to])
