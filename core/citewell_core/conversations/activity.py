"""Whether a chat is going on, in any process."""

from datetime import timedelta

from sqlalchemy import or_, select
from sqlalchemy.orm import Session

from citewell_core.conversations.records import Conversation, Message, Speaker
from citewell_core.database import now

_LONGEST_TURN = timedelta(minutes=3)  # A turn that failed leaves its question unanswered for good.
_PAUSE = timedelta(seconds=10)


def someone_is_chatting(db: Session) -> bool:
    """A question waits for its answer, or has only just got it."""
    latest = (
        select(Message.id)
        .join(Conversation)
        .where(
            Conversation.updated_at > now() - _LONGEST_TURN,
            Message.number == Conversation.message_count,
            or_(Message.role != Speaker.ASSISTANT, Conversation.updated_at > now() - _PAUSE),
        )
    )
    return db.scalar(latest.limit(1)) is not None
