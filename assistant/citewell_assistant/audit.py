"""Writes the tool log. A failure here loses one row and nothing else."""

import logging
from typing import Any

from sqlalchemy.orm import Session

from citewell_assistant.calls import Requester, ToolResult
from citewell_assistant.threads import in_transaction
from citewell_assistant.transcript import cut, named_sources, storable
from citewell_core.conversations.records import CallOutcome, ToolInvocation
from citewell_core.installation import Installation
from citewell_core.integrations.privacy import drew_on_restricted
from citewell_core.people.records import User
from citewell_core.redaction import redact

logger = logging.getLogger(__name__)

_MAX_CHARACTERS = 1000
_WITHHELD = "The conversation drew on a restricted source."


async def record_call(
    installation: Installation,
    invocation_id: str,
    requester: Requester,
    tool_name: str,
    arguments: dict[str, Any],
    result: ToolResult,
) -> None:
    """A call that waited for confirmation keeps its row, which gets the final outcome."""

    def write(db: Session) -> None:
        user = db.get(User, requester.user_id)
        refused = result.outcome in (CallOutcome.FAILED, CallOutcome.DENIED)
        # The model may have copied restricted text, which the log's readers may not read.
        sources = requester.seen_refs | named_sources(str(arguments))
        withheld = drew_on_restricted(db, requester.conversation_id, sources)
        targets = {name: arguments[name] for name in ("ref", "refs") if name in arguments}
        given = redact({**targets, "withheld": _WITHHELD} if withheld else arguments)
        error = _WITHHELD if withheld else redact(result.text)
        db.merge(
            ToolInvocation(
                id=invocation_id,
                user_id=user and user.id,
                username=user.username if user else requester.user_id,
                conversation_id=requester.conversation_id,
                channel=requester.channel,
                tool=_brief(tool_name),
                permission=result.permission,
                arguments={name: _brief(value) for name, value in given.items()},
                status=result.outcome,
                summary=result.summary,
                error=_brief(error) if refused else None,
                duration_ms=result.duration_ms,
            )
        )

    try:
        await in_transaction(installation, write)
    except Exception:
        logger.exception("A call of %r could not be written to the tool log", tool_name)


def _brief(value: Any) -> Any:
    too_long = len(str(value)) > _MAX_CHARACTERS
    return (
        cut(storable(str(value)), _MAX_CHARACTERS, "") if too_long or type(value) is str else value
    )
