"""The definition of an evaluation, and what callers are told about it and its results."""

from collections import Counter
from collections.abc import Iterable
from datetime import datetime
from typing import Self

from pydantic import Field, FiniteFloat, model_validator

from citewell_core.agents.schemas import Number
from citewell_core.evaluations.records import ElementType, EvaluationScope, ResultState
from citewell_core.schema import Name, Schema, ShortText

MAX_ELEMENTS = 50


def _require_distinct(what: str, names: Iterable[str]) -> None:
    for name, count in Counter(map(str.casefold, names)).items():
        if count > 1:
            raise ValueError(f"Two {what} are named {name!r}.")


class OutputElement(Schema):
    name: Name
    type: ElementType
    description: ShortText = Field(default="", description="What the model is to decide.")
    choices: list[Name] = Field(default=[], max_length=50, description="For a choice.")
    minimum: FiniteFloat | None = Field(default=None, description="For a number.")
    maximum: FiniteFloat | None = None

    @model_validator(mode="after")
    def _fits_its_type(self) -> Self:
        if self.type is not ElementType.NUMBER:
            self.minimum = self.maximum = None
        if self.type is not ElementType.CHOICE:
            self.choices = []
        elif len(self.choices) < 2:
            raise ValueError(f"{self.name} needs at least two choices.")
        if self.minimum is not None and self.maximum is not None and self.minimum >= self.maximum:
            raise ValueError(f"The minimum of {self.name} must be below its maximum.")
        _require_distinct("choices", self.choices)
        return self


class OutputGroup(Schema):
    name: Name
    elements: list[OutputElement] = Field(default=[], max_length=MAX_ELEMENTS)


class EvaluationDefinition(Schema):
    name: Name
    scope: EvaluationScope = EvaluationScope.TURN
    agent_id: Name | None = Field(default=None, description="None is every agent of the project.")
    instructions: ShortText = ""
    groups: list[OutputGroup] = Field(default=[], max_length=MAX_ELEMENTS)

    @property
    def elements(self) -> list[tuple[OutputGroup, OutputElement]]:
        return [(group, element) for group in self.groups for element in group.elements]

    @model_validator(mode="after")
    def _is_unambiguous(self) -> Self:
        if len(self.elements) > MAX_ELEMENTS:
            raise ValueError(f"An evaluation can have {MAX_ELEMENTS} elements.")
        _require_distinct("groups", (group.name for group in self.groups))
        _require_distinct("elements", (element.name for _, element in self.elements))
        return self


class EvaluationEdit(Schema):
    base_revision: Number
    definition: EvaluationDefinition


class Activation(Schema):
    revision: Number | None = Field(description="The one to evaluate with; null stops evaluating.")


class EvaluationRevisionView(Schema):
    number: int
    author: str | None
    created_at: datetime
    definition: EvaluationDefinition


class EvaluationView(Schema):
    id: str
    latest: int
    active: int | None
    definition: EvaluationDefinition = Field(description="Of the newest revision.")


class FilledElement(Schema):
    group: str
    element: str
    value: bool | float | str


class EvaluationResultView(Schema):
    id: str
    revision: int
    state: ResultState
    error: str | None
    agent_id: str
    conversation_id: str
    question: str
    values: list[FilledElement]
    created_at: datetime
