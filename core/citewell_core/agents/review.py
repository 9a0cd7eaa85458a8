"""Lets an agent's editors read the conversations that people had with it."""

from datetime import datetime

from sqlalchemy import Select, select

from citewell_core.agents.access import require_agent
from citewell_core.agents.records import AgentTurn
from citewell_core.agents.turns import TEST_CHANNEL, reviewable
from citewell_core.context import Context
from citewell_core.conversations.history import view_messages
from citewell_core.conversations.records import Conversation, Message, Speaker
from citewell_core.conversations.schemas import ConversationView, MessageView
from citewell_core.errors import NotFound
from citewell_core.people.records import User
from citewell_core.schema import Page, Paging, Schema, paginate


class ReviewedConversation(Schema):
    id: str
    title: str
    username: str
    channel: str
    revision: int
    """The one that answered last."""
    trial: bool
    message_count: int
    updated_at: datetime


class Transcript(ReviewedConversation):
    messages: list[MessageView]


def list_agent_conversations(
    ctx: Context, project_id: str, agent_id: str, paging: Paging
) -> Page[ReviewedConversation]:
    """Without those of test runs, which would crowd out the rest."""
    of_people = _turns(ctx, project_id, agent_id).where(AgentTurn.channel != TEST_CHANNEL)
    query = (
        select(Conversation)
        .where(Conversation.id.in_(of_people.with_only_columns(AgentTurn.conversation_id)))
        .order_by(Conversation.updated_at.desc(), Conversation.id)
    )
    page = paginate(ctx.db, query, paging, lambda conversation: conversation)
    return Page(items=_views(ctx, page.items), total=page.total)


def read_agent_conversation(
    ctx: Context, project_id: str, agent_id: str, conversation_id: str
) -> Transcript:
    turns = _turns(ctx, project_id, agent_id).where(AgentTurn.conversation_id == conversation_id)
    recorded = {turn.question_id for turn in ctx.db.scalars(turns)}
    if not recorded:
        raise NotFound("There is no such conversation that you may review.")
    shown = []
    in_order = select(Message).filter_by(conversation_id=conversation_id).order_by(Message.number)
    for message in ctx.db.scalars(in_order).all():
        # Until a turn is recorded, nobody knows which sources it draws on.
        if message.role is Speaker.USER and message.id not in recorded:
            break
        shown.append(message)
    [view] = _views(ctx, [ctx.db.get_one(Conversation, conversation_id)])
    return Transcript(**dict(view), messages=view_messages(ctx, shown))


def _turns(ctx: Context, project_id: str, agent_id: str) -> Select[AgentTurn]:
    require_agent(ctx, project_id, agent_id)
    return select(AgentTurn).where(AgentTurn.agent_id == agent_id, reviewable(ctx, project_id))


def _views(ctx: Context, conversations: list[Conversation]) -> list[ReviewedConversation]:
    turns = ctx.db.execute(
        select(AgentTurn.conversation_id, AgentTurn.channel, AgentTurn.revision, AgentTurn.trial)
        .add_columns(User.username)
        .join(User)
        .where(AgentTurn.conversation_id.in_([each.id for each in conversations]))
        .order_by(AgentTurn.created_at)
    )
    last = {turn.conversation_id: turn._asdict() for turn in turns}
    return [
        ReviewedConversation(**dict(ConversationView.model_validate(each)), **last[each.id])
        for each in conversations
        if each.id in last  # Unless it was deleted just now.
    ]
