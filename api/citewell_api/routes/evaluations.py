"""Evaluations, their revisions and their results."""

from typing import Annotated

from fastapi import APIRouter, Path, Query

from citewell_api.dependencies import PROJECT, Caller, ProjectId
from citewell_core.evaluations import definitions, results
from citewell_core.evaluations.schemas import (
    Activation,
    EvaluationDefinition,
    EvaluationEdit,
    EvaluationResultView,
    EvaluationRevisionView,
    EvaluationView,
)
from citewell_core.schema import Page, Paging

router = APIRouter(prefix=f"{PROJECT}/evaluations", tags=["Evaluations"])

EvaluationId = Annotated[str, Path(alias="evaluationId")]
Paged = Annotated[Paging, Query()]


@router.get("")
def list_evaluations(ctx: Caller, project_id: ProjectId) -> list[EvaluationView]:
    return definitions.list_evaluations(ctx, project_id)


@router.post("", status_code=201)
def create_evaluation(
    ctx: Caller, project_id: ProjectId, definition: EvaluationDefinition
) -> EvaluationView:
    return definitions.create_evaluation(ctx, project_id, definition)


@router.get("/{evaluationId}")
def get_evaluation(
    ctx: Caller, project_id: ProjectId, evaluation_id: EvaluationId
) -> EvaluationView:
    return definitions.get_evaluation(ctx, project_id, evaluation_id)


@router.put("/{evaluationId}")
def update_evaluation(
    ctx: Caller, project_id: ProjectId, evaluation_id: EvaluationId, edit: EvaluationEdit
) -> EvaluationView:
    """Makes a new draft. An edit of any but the newest revision gets 409, with what changed."""
    return definitions.update_evaluation(ctx, project_id, evaluation_id, edit)


@router.delete("/{evaluationId}", status_code=204)
def delete_evaluation(ctx: Caller, project_id: ProjectId, evaluation_id: EvaluationId) -> None:
    definitions.delete_evaluation(ctx, project_id, evaluation_id)


@router.put("/{evaluationId}/active")
def activate_evaluation(
    ctx: Caller, project_id: ProjectId, evaluation_id: EvaluationId, activation: Activation
) -> EvaluationView:
    return definitions.activate(ctx, project_id, evaluation_id, activation)


@router.get("/{evaluationId}/revisions")
def list_evaluation_revisions(
    ctx: Caller, project_id: ProjectId, evaluation_id: EvaluationId, paging: Paged
) -> Page[EvaluationRevisionView]:
    return definitions.list_revisions(ctx, project_id, evaluation_id, paging)


@router.get("/{evaluationId}/results")
def list_evaluation_results(
    ctx: Caller, project_id: ProjectId, evaluation_id: EvaluationId, paging: Paged
) -> Page[EvaluationResultView]:
    return results.list_results(ctx, project_id, evaluation_id, paging)
