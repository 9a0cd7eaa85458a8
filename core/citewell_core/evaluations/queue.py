"""Queues a turn for its evaluations, which is all that the chat waits for, and works the queue."""

from datetime import timedelta

from sqlalchemy import Select, delete, or_, select, update
from sqlalchemy.orm import Session

from citewell_core.agents.records import AgentRevision, AgentTurn
from citewell_core.conversations.records import Conversation, Message
from citewell_core.database import now
from citewell_core.errors import Unavailable
from citewell_core.evaluations.definitions import definition_of
from citewell_core.evaluations.filling import fill_in, transcript_for
from citewell_core.evaluations.records import (
    Evaluation,
    EvaluationResult,
    EvaluationRevision,
    EvaluationScope,
    EvaluationValue,
    ResultState,
)
from citewell_core.installation import Installation
from citewell_core.providers.completion import UnusableAnswer
from citewell_core.providers.connection import chat_provider

MAX_TRIES = 3
_IDLE = timedelta(minutes=10)  # A conversation has no end, so a pause this long stands for one.
_RETRY_AFTER = timedelta(minutes=10)


def queue_turn(db: Session, agent: AgentRevision, question_id: str) -> None:
    """Only real use is evaluated, not an editor's trial or a test run."""
    conversation = db.scalar(select(Conversation).join(Message).where(Message.id == question_id))
    if conversation is None or conversation.agent_id != agent.agent_id:
        return
    active = (
        select(EvaluationRevision)
        .join(Evaluation)
        .where(Evaluation.project_id == agent.agent.project_id)
        .where(EvaluationRevision.number == Evaluation.active)
        .where(
            or_(
                EvaluationRevision.agent_id.is_(None), EvaluationRevision.agent_id == agent.agent_id
            )
        )
    )
    for revision in db.scalars(active).all():
        about = {"evaluation_id": revision.evaluation_id, "conversation_id": conversation.id}
        due_at = now()
        if revision.scope is EvaluationScope.CONVERSATION:
            db.execute(delete(EvaluationResult).filter_by(**about))
            due_at += _IDLE
        db.add(
            EvaluationResult(
                **about, revision=revision.number, question_id=question_id, due_at=due_at
            )
        )


def next_due() -> Select[EvaluationResult]:
    """A turn whose record is still being written is not due yet."""
    return (
        select(EvaluationResult)
        .join(AgentTurn, AgentTurn.question_id == EvaluationResult.question_id)
        .where(EvaluationResult.due_at <= now())
        .order_by(EvaluationResult.due_at)
        .limit(1)
    )


def evaluate_next(installation: Installation) -> bool:
    """Tells whether anything was due. If this process dies, the result falls due again."""
    with installation.transaction() as db:
        result = db.scalar(next_due())
        if result is None:
            return False
        unclaimed = update(EvaluationResult).filter_by(id=result.id, tries=result.tries)
        claim = unclaimed.values(tries=result.tries + 1, due_at=now() + _RETRY_AFTER)
        tries = db.scalar(claim.returning(EvaluationResult.tries))
    if tries is None:
        return True
    try:
        if tries > MAX_TRIES:
            raise Unavailable("Its worker stopped each time.")
        _finish(installation, result.id, _values(installation, result))
    except Unavailable as error:
        if isinstance(error, UnusableAnswer) or tries >= MAX_TRIES:
            _finish(installation, result.id, [], str(error))
        else:
            with installation.transaction() as db:
                db.execute(
                    update(EvaluationResult).filter_by(id=result.id).values(error=str(error))
                )
    return True


def _values(installation: Installation, result: EvaluationResult) -> list[EvaluationValue]:
    with installation.transaction() as db:
        turn = db.get(AgentTurn, result.question_id)
        if turn is None:  # Deleted meanwhile, and the result with it.
            return []
        definition = definition_of(db, result.evaluation_id, result.revision)
        # The provider that has seen this conversation already.
        agent = db.get_one(AgentRevision, (turn.agent_id, turn.revision))
        provider = chat_provider(installation, db, agent.provider_id)
        transcript = transcript_for(db, turn, definition.scope, provider)
    return fill_in(provider, definition, transcript)


def _finish(
    installation: Installation,
    result_id: str,
    values: list[EvaluationValue],
    error: str | None = None,
) -> None:
    state = ResultState.ERROR if error else ResultState.DONE
    with installation.transaction() as db:
        waiting = update(EvaluationResult).filter_by(id=result_id, state=ResultState.WAITING)
        ended = waiting.values(state=state, error=error, due_at=None)
        if db.scalar(ended.returning(EvaluationResult.id)):
            for value in values:
                value.result_id = result_id
            db.add_all(values)
