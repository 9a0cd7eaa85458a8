"""The caller's conversations, and the tool log."""

from typing import Annotated

from fastapi import APIRouter, Path, Query

from citewell_api.dependencies import Caller
from citewell_core.conversations import history, tool_log
from citewell_core.conversations.schemas import ConversationView, MessagePage
from citewell_core.schema import MAX_OFFSET, Page

router = APIRouter(prefix="/ai", tags=["Chat"])

ConversationId = Annotated[str, Path(alias="conversationId")]


@router.get("/conversations")
def list_conversations(
    ctx: Caller, query: Annotated[history.ConversationQuery, Query()]
) -> Page[ConversationView]:
    return history.list_conversations(ctx, query)


@router.put("/conversations/{conversationId}")
def rename_conversation(
    ctx: Caller, conversation_id: ConversationId, changes: history.ConversationChanges
) -> ConversationView:
    return history.rename_conversation(ctx, conversation_id, changes)


@router.delete("/conversations/{conversationId}", status_code=204)
def delete_conversation(ctx: Caller, conversation_id: ConversationId) -> None:
    history.delete_conversation(ctx, conversation_id)


@router.get("/conversations/{conversationId}/messages")
def list_messages(
    ctx: Caller,
    conversation_id: ConversationId,
    before: Annotated[int | None, Query(ge=0, le=MAX_OFFSET)] = None,
) -> MessagePage:
    """The latest 50 messages, or the 50 numbered below `before`."""
    return history.read_history(ctx, conversation_id, before)


@router.put("/messages/{messageId}/feedback", status_code=204)
def rate_message(
    ctx: Caller, message_id: Annotated[str, Path(alias="messageId")], rating: history.MessageRating
) -> None:
    history.rate_message(ctx, message_id, rating)


@router.get("/tool-logs")
def list_tool_log(
    ctx: Caller, query: Annotated[tool_log.ToolLogQuery, Query()]
) -> Page[tool_log.ToolLogEntry]:
    return tool_log.list_tool_log(ctx, query)
