"""Shows results to those who may review the conversation that they are about."""

from sqlalchemy import select

from citewell_core.agents.records import AgentTurn
from citewell_core.agents.turns import reviewable
from citewell_core.context import Context
from citewell_core.conversations.records import Message
from citewell_core.evaluations.definitions import require_evaluation
from citewell_core.evaluations.records import ElementType, EvaluationResult, EvaluationValue
from citewell_core.evaluations.schemas import EvaluationResultView, FilledElement
from citewell_core.schema import Page, Paging, paginate

_QUESTION_SHOWN = 300


def list_results(
    ctx: Context, project_id: str, evaluation_id: str, paging: Paging
) -> Page[EvaluationResultView]:
    require_evaluation(ctx, project_id, evaluation_id)
    query = (
        select(EvaluationResult)
        .filter_by(evaluation_id=evaluation_id)
        .join(AgentTurn, AgentTurn.question_id == EvaluationResult.question_id)
        .where(reviewable(ctx, project_id))
        .order_by(EvaluationResult.created_at.desc())
    )
    page = paginate(ctx.db, query, paging, lambda result: result)
    turns = ctx.db.execute(
        select(Message.id, AgentTurn.agent_id, Message.text)
        .join(Message, Message.id == AgentTurn.question_id)
        .where(AgentTurn.question_id.in_({result.question_id for result in page.items}))
    )
    asked = {question_id: (agent_id, text) for question_id, agent_id, text in turns}
    views = [_view(r, *asked[r.question_id]) for r in page.items if r.question_id in asked]
    return Page(items=views, total=page.total)


def _view(result: EvaluationResult, agent_id: str, question: str) -> EvaluationResultView:
    return EvaluationResultView(
        id=result.id,
        revision=result.revision,
        state=result.state,
        error=result.error,
        agent_id=agent_id,
        conversation_id=result.conversation_id,
        question=question[:_QUESTION_SHOWN],
        values=[*map(_filled, result.values)],
        created_at=result.created_at,
    )


def _filled(stored: EvaluationValue) -> FilledElement:
    value: bool | float | str = stored.text or "" if stored.number is None else stored.number
    if stored.type is ElementType.YES_NO:
        value = bool(value)
    return FilledElement(group=stored.group_name, element=stored.element, value=value)
