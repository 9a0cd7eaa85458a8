"""Records what agents answered, and says whose eyes that is for."""

from collections.abc import Set

from sqlalchemy import ColumnElement, and_, select
from sqlalchemy.orm import Session, aliased

from citewell_core.agents.records import AgentRevision, AgentTurn, TurnSource, UserSource
from citewell_core.context import Context
from citewell_core.conversations.records import Conversation, Message, Speaker
from citewell_core.database import upsert
from citewell_core.sources.derived import closed_refs

TEST_CHANNEL = "test"


def record_turn(
    db: Session,
    revision: AgentRevision,
    question_id: str,
    channel: str,
    completed: bool,
    retrieved: Set[str],
    carried: Set[str] = frozenset(),
) -> None:
    """The model was shown the sources `retrieved`, and text that others, `carried`, went into."""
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
                TurnSource(
                    source_ref=ref,
                    project_id=revision.agent.project_id,
                    cited=ref in cited,
                    carried=ref not in retrieved,
                )
                for ref in retrieved | carried
            ],
        )
    )
    if retrieved:
        rows = [{"user_id": conversation.user_id, "source_ref": ref} for ref in sorted(retrieved)]
        db.execute(upsert(db, UserSource).values(rows).on_conflict_do_nothing())


def sources_read_in(db: Session, *conversation_ids: str | None) -> set[str]:
    """The refs of all that these conversations with agents drew on."""
    read = select(TurnSource.source_ref).join(AgentTurn).distinct()
    return set(db.scalars(read.where(AgentTurn.conversation_id.in_(conversation_ids))))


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
        .where(TurnSource.project_id == project_id)
        .where(TurnSource.source_ref.in_(closed_refs(ctx.actor, project_id)))
    )
    return and_(AgentTurn.project_id == project_id, AgentTurn.conversation_id.not_in(hidden))
