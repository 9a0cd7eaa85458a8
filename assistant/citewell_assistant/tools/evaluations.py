"""Designing evaluations, and queueing agents' turns for them."""

from collections.abc import Callable
from typing import Annotated, Any

from pydantic import Field
from sqlalchemy.orm import Session

from citewell_assistant.calls import Change, ToolContext
from citewell_assistant.events import Location
from citewell_assistant.extensions import TurnHook, TurnRecord
from citewell_assistant.sections import Place, Section, edits_of
from citewell_assistant.tool import REHEARSE, Write, given, only, tool
from citewell_assistant.tools.knowledge import may_edit
from citewell_assistant.tools.personas import answering_revision
from citewell_core.agents.schemas import Number
from citewell_core.context import Context
from citewell_core.errors import NotFound
from citewell_core.evaluations import definitions, results
from citewell_core.evaluations.queue import queue_turn
from citewell_core.evaluations.records import EvaluationScope
from citewell_core.evaluations.schemas import (
    Activation,
    EvaluationDefinition,
    EvaluationEdit,
    EvaluationView,
    OutputElement,
    OutputGroup,
)
from citewell_core.schema import Paging

EvaluationId = Annotated[str, Field(description="From evaluation_list, or the open one's id.")]
BaseRevision = Annotated[Number, Field(description="The latest revision, as you last read it.")]

_LONG = 16_000
_RESULTS_AT_ONCE = 15


def _brief(evaluation: EvaluationView) -> dict[str, Any]:
    about = only(evaluation.definition, "name", "scope", "agent_id")
    return {**only(evaluation, "id", "latest", "active"), **about}


def _open_evaluation(ctx: Context, location: Location) -> object:
    if location.ref is None:
        return None
    return _brief(definitions.get_evaluation(ctx, location.project, location.ref))


EVALUATIONS = Section(
    name="evaluations",
    prompt="An evaluation is a form that a model fills in about each turn or each conversation "
    "with a published agent. Its output elements (yes_no, number, text, choice) are arranged in "
    "groups. Give each element a description that says exactly what to decide, and numbers a "
    "range. Every edit makes a new draft revision, which counts only after evaluation_activate.",
    places={
        "evaluation.list": Place("evaluations", "/evaluations"),
        "evaluation.detail": Place("one evaluation", "/evaluations/{ref}"),
    },
    domains=("evaluation", "agent"),
    changes=edits_of("evaluation"),
    snapshot=_open_evaluation,
)


def _queue(db: Session, turn: TurnRecord) -> None:
    if turn.completed and (revision := answering_revision(db, turn.requester)):
        queue_turn(db, revision, turn.question_id)


EVALUATED_TURNS = TurnHook(record=_queue, agents_only=True)


def _outlined(evaluation: EvaluationView) -> dict[str, object]:
    about = {"id": evaluation.id, "revision": evaluation.latest}
    return {**about, **definitions.outline(evaluation.definition)}


def _edit(
    ctx: ToolContext, evaluation_id: str, base: int, change: Callable[[EvaluationDefinition], None]
) -> Change:
    before = definitions.get_evaluation(ctx, ctx.project_id, evaluation_id)
    draft = definitions.definition_of(ctx.db, evaluation_id, base)
    change(draft)
    edit = EvaluationEdit.model_validate({"baseRevision": base, "definition": draft.model_dump()})
    after = definitions.update_evaluation(ctx, ctx.project_id, evaluation_id, edit)
    ctx.show("evaluation.detail", ref=evaluation_id)
    return Change(before.definition.name, _outlined(before), _outlined(after))


def _same(name: str, other: str) -> bool:
    return name.strip().casefold() == other.casefold()


@tool("evaluation", bulky=True, available=may_edit)
def evaluation_list(ctx: ToolContext) -> object:
    """List the project's evaluations."""
    return [*map(_brief, definitions.list_evaluations(ctx, ctx.project_id))]


@tool("evaluation", bulky=True, available=may_edit, max_characters=_LONG)
def evaluation_get(ctx: ToolContext, evaluation_id: EvaluationId) -> object:
    """Read an evaluation's newest revision."""
    return definitions.get_evaluation(ctx, ctx.project_id, evaluation_id)


@tool("evaluation", bulky=True, untrusted=True, available=may_edit, max_characters=_LONG)
def evaluation_results(ctx: ToolContext, evaluation_id: EvaluationId, offset: int = 0) -> object:
    """List what was filled in, newest first."""
    paging = Paging(offset=offset, limit=_RESULTS_AT_ONCE)
    page = results.list_results(ctx, ctx.project_id, evaluation_id, paging)
    items = [only(each, "question", "state", "error", "values") for each in page.items]
    return {"total": page.total, "items": items}


@tool("evaluation", write=Write("Create an evaluation", REHEARSE), available=may_edit, bulky=True)
def evaluation_create(ctx: ToolContext, definition: EvaluationDefinition) -> Change:
    """Create an evaluation, as a draft."""
    evaluation = definitions.create_evaluation(ctx, ctx.project_id, definition)
    ctx.show("evaluation.detail", ref=evaluation.id)
    return Change(definition.name, None, _outlined(evaluation))


@tool("evaluation", write=Write("Edit an evaluation", REHEARSE), available=may_edit, bulky=True)
def evaluation_edit(
    ctx: ToolContext,
    evaluation_id: EvaluationId,
    base_revision: BaseRevision,
    name: str | None = None,
    scope: EvaluationScope | None = None,
    agent_id: str | None = None,
    instructions: str | None = None,
) -> Change:
    """Change an evaluation's name, scope, agent or instructions."""
    values = given(name=name, scope=scope, agent_id=agent_id, instructions=instructions)

    def change(draft: EvaluationDefinition) -> None:
        for field, value in values.items():
            setattr(draft, field, value)

    return _edit(ctx, evaluation_id, base_revision, change)


@tool("evaluation", write=Write("Set an output element", REHEARSE), available=may_edit, bulky=True)
def evaluation_set_element(
    ctx: ToolContext,
    evaluation_id: EvaluationId,
    base_revision: BaseRevision,
    group: str,
    element: OutputElement,
) -> Change:
    """Add an element to a group, or replace the one of that name. A new group is created."""

    def change(draft: EvaluationDefinition) -> None:
        if not any(_same(group, each.name) for each in draft.groups):
            draft.groups.append(OutputGroup(name=group))
        for each in draft.groups:
            names = [_same(element.name, other.name) for other in each.elements]
            at = names.index(True) if any(names) else len(names)
            each.elements[at : at + 1] = [element] if _same(group, each.name) else []

    return _edit(ctx, evaluation_id, base_revision, change)


@tool(
    "evaluation",
    write=Write("Delete an output element", REHEARSE, dangerous=True),
    available=may_edit,
    bulky=True,
)
def evaluation_delete_element(
    ctx: ToolContext, evaluation_id: EvaluationId, base_revision: BaseRevision, element: str
) -> Change:
    """Make a draft without one element. Earlier revisions and results keep it."""

    def change(draft: EvaluationDefinition) -> None:
        for group, each in draft.elements:
            if _same(element, each.name):
                return group.elements.remove(each)
        raise NotFound(f"This evaluation has no element {element!r}.")

    return _edit(ctx, evaluation_id, base_revision, change)


@tool(
    "evaluation",
    write=Write("Delete a group of output elements", REHEARSE, dangerous=True),
    available=may_edit,
    bulky=True,
)
def evaluation_delete_group(
    ctx: ToolContext, evaluation_id: EvaluationId, base_revision: BaseRevision, group: str
) -> Change:
    """Make a draft without a group and its elements. Earlier revisions and results keep them."""

    def change(draft: EvaluationDefinition) -> None:
        for each in draft.groups:
            if _same(group, each.name):
                return draft.groups.remove(each)
        raise NotFound(f"This evaluation has no group {group!r}.")

    return _edit(ctx, evaluation_id, base_revision, change)


@tool(
    "evaluation",
    write=Write("Delete an evaluation, with every revision and result", REHEARSE, dangerous=True),
    available=may_edit,
)
def evaluation_delete(ctx: ToolContext, evaluation_id: EvaluationId) -> Change:
    """Delete a whole evaluation: every revision and all its results."""
    evaluation = definitions.get_evaluation(ctx, ctx.project_id, evaluation_id)
    definitions.delete_evaluation(ctx, ctx.project_id, evaluation_id)
    ctx.show("evaluation.list")
    return Change(evaluation.definition.name, _brief(evaluation), None)


@tool(
    "evaluation",
    write=Write("Choose an evaluation's active revision", REHEARSE, dangerous=True),
    available=may_edit,
)
def evaluation_activate(
    ctx: ToolContext, evaluation_id: EvaluationId, revision: int | None = None, stop: bool = False
) -> Change:
    """Evaluate new turns with the newest revision or the one given, or stop evaluating."""
    before = definitions.get_evaluation(ctx, ctx.project_id, evaluation_id)
    activation = Activation(revision=None if stop else revision or before.latest)
    after = definitions.activate(ctx, ctx.project_id, evaluation_id, activation)
    ctx.show("evaluation.detail", ref=evaluation_id)
    return Change(before.definition.name, _brief(before), _brief(after))
