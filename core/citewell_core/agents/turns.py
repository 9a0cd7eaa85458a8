"""Records what agents answered, and says whose eyes that is for."""

from collections.abc import Collection

from sqlalchemy import ColumnElement, SQLColumnExpression, and_, or_, select
from sqlalchemy.orm import Session, aliased

from citewell_core.agents.records import AgentRevision, AgentTurn, TurnSource
from citewell_core.context import Context
from citewell_core.conversations.records import Conversation, Message, Speaker
from citewell_core.people.actor import Actor
from citewell_core.sources.access import is_restricted, readable
from citewell_core.sources.records import Source, SourceState

TEST_CHANNEL = "test"


def record_turn(
    db: Session,
    revision: AgentRevision,
    question_id: str,
    channel: str,
    completed: bool,
    retrieved: Collection[str],
) -> None:
    """`retrieved` are the refs of the sources that the model was shown."""
    question = db.get(Message, question_id)
    if question is None:  # The conversation was deleted meanwhile.
        return
    conversation = db.get_one(Conversation, question.conversation_id)
    answers = answers_to(db, question)
    citations = [citation for answer in answers for citation in answer.citations]
    cited = {citation["knowledgeRef"] for citation in citations}
    db.add(
        AgentTurn(
            question_id=question_id,
            answer_id=answers[-1].id if answers else None,
            conversation_id=conversation.id,
            project_id=revision.agent.project_id,
            agent_id=revision.agent_id,
            revision=revision.number,
            user_id=conversation.user_id,
            channel=channel,
            trial=conversation.agent_id != revision.agent_id,
            completed=completed,
            latency_ms=answers[-1].latency_ms if answers else None,
            input_tokens=sum(answer.input_tokens or 0 for answer in answers),
            output_tokens=sum(answer.output_tokens or 0 for answer in answers),
            citation_count=len(citations),
            sources=[
                TurnSource(source_ref=ref, cited=ref in cited, restricted=_restricted(db, ref))
                for ref in set(retrieved)
            ],
        )
    )


def answers_to(db: Session, question: Message) -> list[Message]:
    later = select(Message).filter_by(conversation_id=question.conversation_id)
    answers = []
    for message in db.scalars(
        later.where(Message.number > question.number).order_by("number")
    ).all():
        if message.role is Speaker.USER:
            break
        if message.role is Speaker.ASSISTANT:
            answers.append(message)
    return answers


def shuts_out_of(
    actor: Actor,
    project_id: str,
    ref: SQLColumnExpression[str],
    was_restricted: SQLColumnExpression[bool],
) -> ColumnElement[bool]:
    """The actor may not read this source, or it is gone and was restricted."""
    present = select(Source.ref).where(
        Source.project_id == project_id, Source.state != SourceState.DELETED
    )
    may_read = select(Source.ref).where(readable(actor, project_id))
    return and_(ref.not_in(may_read), or_(was_restricted, ref.in_(present)))


def reviewable(ctx: Context, project_id: str) -> ColumnElement[bool]:
    """A condition on `AgentTurn`: the caller may read all that its conversation drew on.

    The whole conversation counts, since a later turn can repeat an earlier answer. The caller
    checks the project role.
    """
    if ctx.actor.is_superuser:
        return AgentTurn.project_id == project_id
    other = aliased(AgentTurn)
    hidden = (
        select(other.conversation_id)
        .join(TurnSource, TurnSource.question_id == other.question_id)
        .where(other.project_id == project_id)
        .where(shuts_out_of(ctx.actor, project_id, TurnSource.source_ref, TurnSource.restricted))
    )
    return and_(AgentTurn.project_id == project_id, AgentTurn.conversation_id.not_in(hidden))


def _restricted(db: Session, ref: str) -> bool:
    source = db.get(Source, ref)
    return source is None or is_restricted(db, source)
