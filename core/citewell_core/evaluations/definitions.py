"""Evaluations and their revisions. Every edit makes a draft, which counts once it is activated."""

from sqlalchemy import delete, func, select, update
from sqlalchemy.orm import Session

from citewell_core.agents.access import require_agent
from citewell_core.context import Context
from citewell_core.editing import require_free_name
from citewell_core.errors import Conflict, Invalid, NotFound
from citewell_core.evaluations.records import (
    Evaluation,
    EvaluationResult,
    EvaluationRevision,
    ResultState,
)
from citewell_core.evaluations.schemas import (
    Activation,
    EvaluationDefinition,
    EvaluationEdit,
    EvaluationRevisionView,
    EvaluationView,
)
from citewell_core.projects.access import require_project
from citewell_core.projects.records import ProjectRole
from citewell_core.schema import Page, Paging, paginate


def require_evaluation(ctx: Context, project_id: str, evaluation_id: str) -> Evaluation:
    require_project(ctx, project_id, ProjectRole.EDITOR)
    evaluation = ctx.db.get(Evaluation, evaluation_id)
    if evaluation is None or evaluation.project_id != project_id:
        raise NotFound(f"There is no evaluation {evaluation_id!r} in this project.")
    return evaluation


def definition_of(db: Session, evaluation_id: str, number: int) -> EvaluationDefinition:
    revision = db.get(EvaluationRevision, (evaluation_id, number))
    if revision is None:
        raise NotFound(f"This evaluation has no revision {number}.")
    return EvaluationDefinition.model_validate(revision)


def list_evaluations(ctx: Context, project_id: str) -> list[EvaluationView]:
    require_project(ctx, project_id, ProjectRole.EDITOR)
    query = select(Evaluation).filter_by(project_id=project_id)
    return [
        _view(ctx, each) for each in ctx.db.scalars(query.order_by(func.lower(Evaluation.name)))
    ]


def get_evaluation(ctx: Context, project_id: str, evaluation_id: str) -> EvaluationView:
    return _view(ctx, require_evaluation(ctx, project_id, evaluation_id))


def list_revisions(
    ctx: Context, project_id: str, evaluation_id: str, paging: Paging
) -> Page[EvaluationRevisionView]:
    require_evaluation(ctx, project_id, evaluation_id)
    query = select(EvaluationRevision).filter_by(evaluation_id=evaluation_id)
    return paginate(
        ctx.db,
        query.order_by(EvaluationRevision.number.desc()),
        paging,
        lambda revision: EvaluationRevisionView(
            number=revision.number,
            author=revision.author.username if revision.author else None,
            created_at=revision.created_at,
            definition=EvaluationDefinition.model_validate(revision),
        ),
    )


def create_evaluation(
    ctx: Context, project_id: str, definition: EvaluationDefinition
) -> EvaluationView:
    require_project(ctx, project_id, ProjectRole.EDITOR)
    _check(ctx, project_id, definition)
    evaluation = Evaluation(project_id=project_id, name=definition.name)
    ctx.db.add(evaluation)
    ctx.db.flush()
    return _add_revision(ctx, evaluation, definition)


def update_evaluation(
    ctx: Context, project_id: str, evaluation_id: str, edit: EvaluationEdit
) -> EvaluationView:
    """An edit that changes nothing makes no revision."""
    evaluation = require_evaluation(ctx, project_id, evaluation_id)
    base = definition_of(ctx.db, evaluation.id, edit.base_revision)
    if edit.definition == base and edit.base_revision == evaluation.latest:
        return _view(ctx, evaluation)
    _check(ctx, project_id, edit.definition, evaluation.id)
    unchanged = update(Evaluation).filter_by(id=evaluation.id, latest=edit.base_revision)
    taken = unchanged.values(latest=edit.base_revision + 1, name=edit.definition.name)
    saved = ctx.db.scalar(taken.returning(Evaluation.id))
    ctx.db.refresh(evaluation)
    if not saved:
        before, after = outline(base), outline(_view(ctx, evaluation).definition)
        changed = [part for part in before | after if before.get(part) != after.get(part)]
        raise Conflict(
            f"Your edit was not saved: it is based on revision {edit.base_revision}, and revision "
            f"{evaluation.latest} has been saved since. Changed: {', '.join(changed) or 'nothing'}."
        )
    return _add_revision(ctx, evaluation, edit.definition)


def activate(
    ctx: Context, project_id: str, evaluation_id: str, activation: Activation
) -> EvaluationView:
    """Applies to turns from now on. Stopping also drops what still waits."""
    evaluation = require_evaluation(ctx, project_id, evaluation_id)
    if activation.revision is None:
        own = delete(EvaluationResult).filter_by(evaluation_id=evaluation.id)
        ctx.db.execute(own.filter_by(state=ResultState.WAITING))
    elif not definition_of(ctx.db, evaluation.id, activation.revision).elements:
        raise Invalid("Add an output element first: there is nothing to fill in.")
    evaluation.active = activation.revision
    ctx.db.flush()
    return _view(ctx, evaluation)


def delete_evaluation(ctx: Context, project_id: str, evaluation_id: str) -> None:
    """With every revision and result."""
    ctx.db.delete(require_evaluation(ctx, project_id, evaluation_id))
    ctx.db.flush()


def outline(definition: EvaluationDefinition) -> dict[str, object]:
    """One entry for each part that can change, by its name for people."""
    parts: dict[str, object] = {
        "name": definition.name,
        "scope": definition.scope,
        "agent": definition.agent_id,
        "instructions": definition.instructions,
    }
    for group in definition.groups:
        parts[f"group {group.name}"] = ", ".join(each.name for each in group.elements) or "empty"
        for element in group.elements:
            given = element.model_dump(mode="json", exclude={"name"}, exclude_defaults=True)
            parts[f"element {element.name}"] = "; ".join(f"{k}: {v}" for k, v in given.items())
    return parts


def _check(
    ctx: Context, project_id: str, definition: EvaluationDefinition, own_id: str = ""
) -> None:
    others = Evaluation.project_id == project_id, Evaluation.id != own_id
    require_free_name(ctx.db, "an evaluation", Evaluation.name, definition.name, *others)
    if definition.agent_id:
        require_agent(ctx, project_id, definition.agent_id)


def _add_revision(
    ctx: Context, evaluation: Evaluation, definition: EvaluationDefinition
) -> EvaluationView:
    ctx.db.add(
        EvaluationRevision(
            evaluation_id=evaluation.id,
            number=evaluation.latest,
            created_by=ctx.actor.id,
            **definition.model_dump(by_alias=False),
        )
    )
    ctx.db.flush()
    return _view(ctx, evaluation)


def _view(ctx: Context, evaluation: Evaluation) -> EvaluationView:
    return EvaluationView(
        id=evaluation.id,
        latest=evaluation.latest,
        active=evaluation.active,
        definition=definition_of(ctx.db, evaluation.id, evaluation.latest),
    )
