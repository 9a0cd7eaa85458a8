"""Conversations and their messages. A conversation belongs to its owner alone."""

from collections import defaultdict
from collections.abc import Iterable
from typing import Any

from sqlalchemy import bindparam, insert, select, update

from citewell_core.context import Context
from citewell_core.conversations.records import Conversation, Feedback, Message, Speaker
from citewell_core.conversations.schemas import (
    Citation,
    ConversationView,
    MessagePage,
    MessageView,
)
from citewell_core.database import now
from citewell_core.errors import NotFound
from citewell_core.projects.access import project_role
from citewell_core.schema import Name, Page, Paging, Schema, paginate
from citewell_core.sources.access import LISTED, readable
from citewell_core.sources.records import Source

HISTORY_PAGE = 50
_TITLE_CHARACTERS = 80
_GONE = "This conversation does not exist, or has been deleted."
# Built once and run past the ORM's unit of work, since every turn's first token waits for them.
_COUNT_MESSAGE = (
    update(Conversation)
    .filter_by(id=bindparam("conversation"), user_id=bindparam("owner"))
    .values(message_count=Conversation.message_count + 1, updated_at=bindparam("moment"))
    .returning(Conversation.message_count)
)
_INSERT_MESSAGE = insert(Message).returning(*Message.__table__.columns)


class ConversationQuery(Paging):
    agent_id: Name | None = None
    """Those with this agent, instead of those with the assistant."""


class ConversationChanges(Schema):
    title: Name


class MessageRating(Schema):
    feedback: Feedback | None


def start_conversation(ctx: Context, first_words: str, agent_id: str | None) -> Conversation:
    title = " ".join(first_words.split())[:_TITLE_CHARACTERS]
    conversation = Conversation(user_id=ctx.actor.id, agent_id=agent_id, title=title)
    ctx.db.add(conversation)
    ctx.db.flush()
    return conversation


def require_conversation(ctx: Context, conversation_id: str) -> Conversation:
    conversation = ctx.db.get(Conversation, conversation_id)
    if conversation is None or conversation.user_id != ctx.actor.id:
        raise NotFound(_GONE)
    return conversation


def latest_conversation_id(ctx: Context) -> str | None:
    own = select(Conversation.id).filter_by(user_id=ctx.actor.id, agent_id=None)
    return ctx.db.scalar(own.order_by(Conversation.updated_at.desc()).limit(1))


def list_conversations(ctx: Context, query: ConversationQuery) -> Page[ConversationView]:
    own = select(Conversation).filter_by(user_id=ctx.actor.id, agent_id=query.agent_id)
    latest_first = own.order_by(Conversation.updated_at.desc(), Conversation.id)
    return paginate(ctx.db, latest_first, query, ConversationView.model_validate)


def rename_conversation(
    ctx: Context, conversation_id: str, changes: ConversationChanges
) -> ConversationView:
    conversation = require_conversation(ctx, conversation_id)
    conversation.title = changes.title
    return ConversationView.model_validate(conversation)


def delete_conversation(ctx: Context, conversation_id: str) -> None:
    ctx.db.delete(require_conversation(ctx, conversation_id))


def add_message(
    ctx: Context, conversation_id: str, role: Speaker, text: str, **details: Any
) -> MessageView:
    """`details` are further columns of `Message`."""
    connection = ctx.db.connection()
    number = connection.scalar(
        _COUNT_MESSAGE, {"conversation": conversation_id, "owner": ctx.actor.id, "moment": now()}
    )
    if number is None:
        raise NotFound(_GONE)
    values = {"conversation_id": conversation_id, "number": number, "role": role, "text": text}
    return MessageView.model_validate(connection.execute(_INSERT_MESSAGE, values | details).one())


def read_history(ctx: Context, conversation_id: str, before: int | None = None) -> MessagePage:
    require_conversation(ctx, conversation_id)
    query = select(Message).filter_by(conversation_id=conversation_id)
    if before is not None:
        query = query.where(Message.number < before)
    latest = ctx.db.scalars(query.order_by(Message.number.desc()).limit(HISTORY_PAGE)).all()
    messages = view_messages(ctx, reversed(latest))
    has_more = bool(messages) and messages[0].number > 1
    return MessagePage(conversation_id=conversation_id, messages=messages, has_more=has_more)


def rate_message(ctx: Context, message_id: str, rating: MessageRating) -> None:
    message = ctx.db.scalar(
        select(Message)
        .filter_by(id=message_id, role=Speaker.ASSISTANT)
        .join(Conversation)
        .where(Conversation.user_id == ctx.actor.id)
    )
    if message is None:
        raise NotFound("There is no such answer in your conversations.")
    message.feedback = rating.feedback


def view_messages(ctx: Context, records: Iterable[Message]) -> list[MessageView]:
    """Withholds the passages of sources that the caller cannot read now."""
    messages = [MessageView.model_validate(record) for record in records]
    kept = _readable_names(ctx, (each for one in messages for each in one.citations + one.nearest))
    for message in messages:
        message.citations = [
            cited if cited.knowledge_ref in kept else _withheld(cited)
            for cited in message.citations
        ]
        message.nearest = [
            each.model_copy(update={"name": kept[each.knowledge_ref]})
            for each in message.nearest
            if each.knowledge_ref in kept
        ]
    return messages


def _readable_names(ctx: Context, citations: Iterable[Citation]) -> dict[str, str]:
    by_project = defaultdict(set)
    for citation in citations:
        by_project[citation.project_id].add(citation.knowledge_ref)
    return {
        ref: name
        for project_id, refs in by_project.items()
        if project_role(ctx, project_id)
        for ref, name in ctx.db.execute(
            select(Source.ref, Source.name).where(
                Source.ref.in_(refs), Source.state.in_(LISTED), readable(ctx.actor, project_id)
            )
        )
    }


def _withheld(citation: Citation) -> Citation:
    return Citation(
        number=citation.number,
        project_id=citation.project_id,
        knowledge_ref=citation.knowledge_ref,
        name="A source that is no longer available",
        available=False,
    )
