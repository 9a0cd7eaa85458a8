"""Turns a typed function into a tool: one signature gives the schema and the validator."""

import inspect
import re
from collections.abc import Callable
from dataclasses import dataclass
from enum import Enum
from functools import cached_property
from typing import Any, Literal, TypedDict, Unpack, get_type_hints

from pydantic import BaseModel, ConfigDict, create_model
from pydantic.json_schema import GenerateJsonSchema, JsonSchemaValue
from pydantic_core import core_schema

from citewell_assistant.calls import Change, ToolContext
from citewell_assistant.transcript import ToolSchema
from citewell_core.people.permissions import Permission

Handler = Callable[..., Any]

_LEFT_OUT = (None, "", "null")  # What models send for an argument that they mean to leave out.


class _Rehearse(Enum):
    REHEARSE = "rehearse"


REHEARSE: Literal[_Rehearse.REHEARSE] = _Rehearse.REHEARSE
"""The preview is the write itself, in a transaction that is rolled back."""


@dataclass(frozen=True, slots=True)
class Write:
    title: str
    preview: Handler | Literal[_Rehearse.REHEARSE]
    """`REHEARSE`, or a function that takes the tool's arguments and returns a `Change`."""
    dangerous: bool = False
    changes_permissions: bool = False
    always_asks: bool = False
    """Neither a standing approval nor switching confirmations off lets it run unasked."""

    @property
    def can_stand(self) -> bool:
        """Whether a standing approval may cover it."""
        return not (self.dangerous or self.changes_permissions or self.always_asks)


@dataclass(frozen=True, eq=False)
class Tool:
    """Build one directly for a tool that has a JSON schema and no signature."""

    name: str
    description: str
    parameters: dict[str, Any]
    handler: Handler
    """Called as `handler(ctx, **validate(arguments))`."""
    validate: Callable[[dict[str, Any]], dict[str, Any]]
    domain: str
    permission: str | None = None
    write: Write | None = None
    available: Callable[[ToolContext], bool] | None = None
    """A further condition, such as being configured. It is asked often, so keep it quick."""
    everywhere: bool = False
    opt_in: bool = False
    bulky: bool = False
    untrusted: bool = False
    max_characters: int = 4000

    def __post_init__(self) -> None:
        if not re.fullmatch(r"[A-Za-z0-9_-]{1,64}", self.name):
            raise TypeError(f"Providers do not accept the tool name {self.name!r}.")
        if self.permission:
            Permission(self.permission)
        if self.write is None:
            return
        if self.write.preview is not REHEARSE and not callable(self.write.preview):
            raise TypeError(f"{self.name} writes, so it needs a preview.")
        if self.write.preview is REHEARSE and inspect.iscoroutinefunction(self.handler):
            raise TypeError(f"{self.name} is async and cannot be rolled back: give it a preview.")

    @cached_property
    def schema(self) -> ToolSchema:
        return ToolSchema(self.name, self.description, self.parameters, self.write is not None)


class ToolOptions(TypedDict, total=False):
    permission: str | None
    write: Write | None
    available: Callable[[ToolContext], bool] | None
    everywhere: bool
    opt_in: bool
    bulky: bool
    untrusted: bool
    max_characters: int


def tool(domain: str, **options: Unpack[ToolOptions]) -> Callable[[Handler], Tool]:
    """The function's name and docstring are what the model sees."""

    def declare(handler: Handler) -> Tool:
        hints = get_type_hints(handler, include_extras=True)
        if hints.get("return") is Change and not options.get("write"):
            raise TypeError(f"{handler.__name__} writes, so it needs a preview.")
        model = _arguments_model(handler, hints)

        def validate(arguments: dict[str, Any]) -> dict[str, Any]:
            meant = {name: value for name, value in arguments.items() if value not in _LEFT_OUT}
            return dict(model.model_validate(meant, extra="forbid"))

        return Tool(
            name=handler.__name__,
            description=" ".join((handler.__doc__ or "").split()),
            parameters=model.model_json_schema(schema_generator=_LeanSchema),
            handler=handler,
            validate=validate,
            domain=domain,
            **options,
        )

    return declare


def _arguments_model(handler: Handler, hints: dict[str, Any]) -> type[BaseModel]:
    _context, *parameters = inspect.signature(handler).parameters.values()
    fields: dict[str, Any] = {
        each.name: (hints[each.name], ... if each.default is each.empty else each.default)
        for each in parameters
    }
    config = ConfigDict(extra="forbid", coerce_numbers_to_str=True)
    return create_model(handler.__name__, __config__=config, **fields)


class _LeanSchema(GenerateJsonSchema):
    """Leaves out what costs tokens or upsets a provider. The validator still applies it all."""

    def field_title_should_be_set(self, schema: object) -> bool:
        return False

    def nullable_schema(self, schema: core_schema.NullableSchema) -> JsonSchemaValue:
        return self.generate_inner(schema["schema"])

    def default_schema(self, schema: core_schema.WithDefaultSchema) -> JsonSchemaValue:
        return self.generate_inner(schema["schema"])

    def str_schema(self, schema: core_schema.StringSchema) -> JsonSchemaValue:
        return {"type": "string"}

    def model_schema(self, schema: core_schema.ModelSchema) -> JsonSchemaValue:
        described = super().model_schema(schema)
        described.pop("title", None)
        return described


def only(view: BaseModel, *fields: str) -> dict[str, Any]:
    """Just these fields of a view, since a result costs tokens and goes to the provider."""
    return view.model_dump(mode="json", include=set(fields), exclude_none=True)


def given(**arguments: Any) -> dict[str, Any]:
    """Those that are not None, for a service that takes None to mean "clear it"."""
    return {name: value for name, value in arguments.items() if value is not None}
