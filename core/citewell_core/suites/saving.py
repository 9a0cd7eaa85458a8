"""Takes a question from a real conversation: the caller's own, or one that they may review."""

from sqlalchemy import select

from citewell_core.agents.records import AgentTurn
from citewell_core.agents.references import readable_names
from citewell_core.agents.turns import answers_to, reviewable, sources_read_in
from citewell_core.context import Context
from citewell_core.conversations.records import Conversation, Message, Speaker
from citewell_core.conversations.schemas import Citation
from citewell_core.errors import NotFound
from citewell_core.projects.access import require_project
from citewell_core.projects.records import ProjectRole
from citewell_core.suites.schemas import ShownCase

_LONGEST_QUESTION = 4000


def suggest_case(ctx: Context, project_id: str, message_id: str) -> ShownCase:
    """The turn's question, expecting the first passage that its answer cited. Stores nothing."""
    question = _question_of(ctx, project_id, message_id)
    cited = _cited(project_id, answers_to(ctx.db, question))
    names = readable_names(ctx, project_id, {each.knowledge_ref for each in cited})
    first = next((each for each in cited if each.knowledge_ref in names), None)
    return ShownCase(
        question=question.text[:_LONGEST_QUESTION],
        source_ref=first.knowledge_ref if first else None,
        source_name=names[first.knowledge_ref] if first else None,
        page=first.page if first else None,
    )


def origins_of_message(ctx: Context, project_id: str, message_id: str) -> set[str]:
    """All that its conversation drew on, since a question can repeat an earlier answer."""
    conversation_id = _question_of(ctx, project_id, message_id).conversation_id
    messages = ctx.db.scalars(select(Message).filter_by(conversation_id=conversation_id)).all()
    cited = {each.knowledge_ref for each in _cited(project_id, list(messages))}
    return cited | sources_read_in(ctx.db, conversation_id)


def _question_of(ctx: Context, project_id: str, message_id: str) -> Message:
    require_project(ctx, project_id, ProjectRole.EDITOR)
    message = ctx.db.get(Message, message_id)
    question = message and ctx.db.scalar(
        select(Message)
        .filter_by(conversation_id=message.conversation_id, role=Speaker.USER)
        .where(Message.number <= message.number)
        .order_by(Message.number.desc())
        .limit(1)
    )
    if question:
        is_own = ctx.db.get_one(Conversation, question.conversation_id).user_id == ctx.actor.id
        turn = select(AgentTurn).filter_by(question_id=question.id)
        if is_own or ctx.db.scalar(turn.where(reviewable(ctx, project_id))):
            return question
    raise NotFound("There is no such message in a conversation that you may review.")


def _cited(project_id: str, messages: list[Message]) -> list[Citation]:
    cited = (Citation.model_validate(each) for message in messages for each in message.citations)
    return [each for each in cited if each.project_id == project_id]
