"""Refuses the fields that a route would ignore, so that a misspelt one never passes for success.

The schemas do not forbid them, because they also read stored records and models' answers, and
because a program may send back what it has read.
"""

from collections.abc import Iterable, Iterator
from contextlib import suppress
from typing import Any, get_args

from anyio import to_thread
from fastapi import Request, params
from fastapi.dependencies.utils import get_flat_params
from fastapi.routing import APIRoute
from pydantic import BaseModel, TypeAdapter, ValidationError
from starlette.routing import BaseRoute

from citewell_api.credentials import SAFE_METHODS, presented_token
from citewell_api.dependencies import ThisInstallation, needs_token
from citewell_api.handshake import actor_of
from citewell_core.errors import Invalid
from citewell_core.schema import Schema

_Model = type[BaseModel]

_MAX_NAMED = 10
_MAX_NAME_CHARACTERS = 100


class UnknownFields:
    """A dependency of the given routes. It checks the query and the body of each request."""

    def __init__(self, routes: Iterable[BaseRoute]) -> None:
        self._read_at = {
            route.path: route.response_model
            for route in routes
            if isinstance(route, APIRoute) and "GET" in (route.methods or ())
        }
        self._bodies: dict[str, TypeAdapter[Any]] = {}

    async def __call__(self, installation: ThisInstallation, request: Request) -> None:
        route: APIRoute = request.scope["route"]
        if not route.include_in_schema:  # It speaks a protocol with rules of its own, such as MCP.
            return
        unknown = _in_query(route, request)
        if request.method not in SAFE_METHODS:
            unknown += self._in_body(route, await _body(route, request))
        elif not needs_token(route.dependant):  # Issuers and monitors add parameters of their own.
            return
        if not unknown:
            return
        if needs_token(route.dependant):  # As for any other mistake, a stranger gets 401 instead.
            token = presented_token(installation, request)
            request.state.actor = await to_thread.run_sync(actor_of, installation, token)
        refuse_fields(unknown)

    def _in_body(self, route: APIRoute, body: object) -> list[str]:
        shape: Any = route.body_field.field_info.annotation if route.body_field else Schema
        if route.unique_id not in self._bodies:
            self._bodies[route.unique_id] = TypeAdapter(shape)
        try:
            self._bodies[route.unique_id].validate_python(body, extra="forbid")
        except ValidationError as error:
            answers = [route.response_model, self._read_at.get(route.path)]
            at_top, nested = _fields_of_answers(shape, answers)
            return [
                ".".join(map(str, place))
                for place in _extra_places(error)
                if place[-1] not in (at_top if len(place) == 1 else nested)
            ]
        return []


def refuse_fields(unknown: list[str]) -> None:
    if unknown:
        names = ", ".join(repr(name[:_MAX_NAME_CHARACTERS]) for name in unknown[:_MAX_NAMED])
        raise Invalid(f"Unknown field{'s' if len(unknown) > 1 else ''}: {names}.")


def _extra_places(error: ValidationError) -> Iterator[tuple[int | str, ...]]:
    """FastAPI reports the other problems."""
    for problem in error.errors():
        if problem["type"] == "extra_forbidden":
            yield problem["loc"]
        elif problem["type"] == "string_unicode" and not problem["loc"]:  # The name is no text.
            yield (problem["input"],)


def _in_query(route: APIRoute, request: Request) -> list[str]:
    if not request.query_params:
        return []
    fields = get_flat_params(route.dependant)
    return sorted(request.query_params.keys() - {field.alias for field in fields})


async def _body(route: APIRoute, request: Request) -> object:
    """The request keeps what FastAPI has parsed, so nothing is read twice."""
    if route.body_field and isinstance(route.body_field.field_info, params.Form):
        return dict(await request.form())
    if "json" in request.headers.get("content-type", ""):
        with suppress(ValueError, RecursionError):
            return await request.json()
    return {}


def _fields_of_answers(body: object, answers: list[object]) -> tuple[set[str], set[str]]:
    """What may be sent back at the top of a body, and what further down."""
    everywhere: set[_Model] = set()
    outermost = {model for answer in answers for model in _models_in(answer)}
    waiting = list(outermost)
    while waiting:
        if (model := waiting.pop()) not in everywhere:
            everywhere.add(model)
            for field in model.model_fields.values():
                waiting += _models_in(field.annotation)
    # The record that a body edits can lie inside the answer, as the user does in GET /me.
    taken = _names(_models_in(body))
    alike = {model for model in everywhere if taken & _names([model])}
    return _names(outermost | alike), _names(everywhere)


def _models_in(annotation: object) -> Iterator[_Model]:
    if isinstance(annotation, type) and issubclass(annotation, BaseModel):
        yield annotation
    for argument in get_args(annotation):
        yield from _models_in(argument)


def _names(models: Iterable[_Model]) -> set[str]:
    return {
        field.alias or name
        for model in models
        for fields in (model.model_fields, model.model_computed_fields)
        for name, field in fields.items()
    }
