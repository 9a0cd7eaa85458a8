"""Files attached to a conversation, kept so that one can later be added as a source."""

from sqlalchemy import select

from citewell_core.context import Context
from citewell_core.conversations.records import Conversation, StoredAttachment
from citewell_core.errors import NotFound


def keep_attachment(ctx: Context, conversation: Conversation, name: str, content: bytes) -> None:
    ctx.db.add(StoredAttachment(conversation_id=conversation.id, name=name, content=content))


def find_attachment(ctx: Context, conversation_id: str | None, name: str) -> StoredAttachment:
    """The latest one of that name."""
    attachment = ctx.db.scalar(
        select(StoredAttachment)
        .filter_by(conversation_id=conversation_id, name=name)
        .join(Conversation)
        .where(Conversation.user_id == ctx.actor.id)
        .order_by(StoredAttachment.created_at.desc())
        .limit(1)
    )
    if attachment is None:
        raise NotFound(f"No file named {name!r} is attached to this conversation.")
    return attachment
