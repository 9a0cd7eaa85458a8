"""Totals, their course over time, and what evaluations found."""

import math
from datetime import date, timedelta
from typing import Any

from sqlalchemy import ColumnElement, Integer, Label, Subquery, case, cast, func, literal, select
from sqlalchemy.orm import Session

from citewell_core.agents.records import AgentTurn
from citewell_core.analytics.schemas import (
    ElementFigures,
    EvaluationFigures,
    Overview,
    Period,
    Selection,
    Totals,
)
from citewell_core.analytics.scope import Scope, midnight, require_scope
from citewell_core.context import Context
from citewell_core.conversations.records import Feedback, Message
from citewell_core.evaluations.records import (
    ElementType,
    Evaluation,
    EvaluationResult,
    EvaluationValue,
    ResultState,
)

_MOST_DAYS_SHOWN_SINGLY = 92


def get_overview(ctx: Context, project_id: str, selection: Selection) -> Overview:
    scope = require_scope(ctx, project_id, selection)
    step = 1 if selection.days <= _MOST_DAYS_SHOWN_SINGLY else 7
    starts = [scope.first_day + timedelta(days) for days in range(0, selection.days, step)]
    turns = (
        select(AgentTurn, Message.feedback, _period_number(scope, starts).label("period"))
        .outerjoin(Message, Message.id == AgentTurn.answer_id)
        .where(scope.turns)
        .subquery()
    )
    total = ctx.db.execute(select(*_usage(turns))).one()
    by_period = select(turns.c.period, *_usage(turns)).group_by(turns.c.period)
    used = {row.period: row._asdict() for row in ctx.db.execute(by_period)}
    return Overview(
        first_day=scope.first_day,
        last_day=scope.last_day,
        period_days=step,
        totals=Totals(**total._asdict(), **_latencies(ctx.db, scope)),
        periods=[Period(start=day, **used.get(number, {})) for number, day in enumerate(starts)],
        evaluations=_evaluations(ctx.db, scope),
    )


def _period_number(scope: Scope, starts: list[date]) -> ColumnElement[int]:
    """By comparing with local midnights, since SQLite knows no time zones."""
    later = [
        (AgentTurn.created_at >= midnight(day, scope.zone), number)
        for number, day in enumerate(starts)
    ]
    return case(*reversed(later), else_=literal(0))


def _usage(turns: Subquery) -> list[Label[Any]]:
    turn = turns.c
    latency = func.avg(case((turn.completed, turn.latency_ms)))
    return [
        func.count(turn.conversation_id.distinct()).label("conversations"),
        func.count(turn.user_id.distinct()).label("users"),
        func.count(turn.question_id).label("questions"),
        func.count().filter(~turn.completed).label("unfinished"),
        func.count().filter(turn.completed, turn.citation_count == 0).label("uncited"),
        func.coalesce(func.sum(turn.input_tokens), 0).label("input_tokens"),
        func.coalesce(func.sum(turn.output_tokens), 0).label("output_tokens"),
        func.count().filter(turn.feedback == Feedback.UP).label("thumbs_up"),
        func.count().filter(turn.feedback == Feedback.DOWN).label("thumbs_down"),
        cast(func.round(latency), Integer).label("mean_latency_ms"),
    ]


def _latencies(db: Session, scope: Scope) -> dict[str, int | None]:
    """Percentiles by nearest rank."""
    timed = (scope.turns, AgentTurn.completed, AgentTurn.latency_ms.is_not(None))
    ranked = db.scalars(select(AgentTurn.latency_ms).where(*timed).order_by("latency_ms")).all()
    return {
        name: ranked[math.ceil(len(ranked) * percent / 100) - 1] if ranked else None
        for name, percent in (("median_latency_ms", 50), ("p95_latency_ms", 95))
    }


def _evaluations(db: Session, scope: Scope) -> list[EvaluationFigures]:
    result, value = EvaluationResult, EvaluationValue
    in_scope = result.question_id.in_(select(AgentTurn.question_id).where(scope.turns))
    outcomes = (
        select(
            Evaluation.id,
            Evaluation.name,
            func.count().filter(result.state == ResultState.DONE).label("done"),
            func.count().filter(result.state == ResultState.ERROR).label("errors"),
        )
        .join(result, result.evaluation_id == Evaluation.id)
        .where(in_scope)
        .group_by(Evaluation.id, Evaluation.name)
        .order_by(Evaluation.name, Evaluation.id)
    )
    found = db.execute(outcomes).all()
    if not found:
        return []
    # An element keeps its figures across revisions for as long as it keeps its name and type.
    element = (result.evaluation_id, value.element, value.type)
    values = select(*element).join(value, value.result_id == result.id).where(in_scope)
    means = values.add_columns(func.count(), func.avg(value.number)).group_by(*element)
    choices = values.add_columns(value.text, func.count()).where(value.type == ElementType.CHOICE)

    elements = {
        (owner, name, kind): ElementFigures(name=name, type=kind, count=count, mean=mean)
        for owner, name, kind, count, mean in db.execute(
            means.order_by(func.min(value.position), value.element)
        )
    }
    if any(each.type is ElementType.CHOICE for each in elements.values()):
        for owner, name, kind, choice, count in db.execute(
            choices.group_by(*element, value.text).order_by(func.count().desc(), value.text)
        ):
            if figures := elements.get((owner, name, kind)):  # Unless it was filled in just now.
                figures.choices[choice] = count
    return [
        EvaluationFigures(
            **row._asdict(), elements=[each for key, each in elements.items() if key[0] == row.id]
        )
        for row in found
    ]
