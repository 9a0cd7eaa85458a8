"""Describes the chat's events in the OpenAPI schema, as two maps from name to payload."""

from collections.abc import Mapping
from typing import Any

from fastapi import APIRouter
from pydantic import Field, create_model
from starlette.routing import BaseRoute

from citewell_assistant.events import CLIENT_PAYLOADS, SERVER_PAYLOADS, ManualChange, Render, Target
from citewell_assistant.registry import registry
from citewell_core.schema import Schema

SOCKET_PATH = "/api/socket/io"
NAMESPACE = "/api/socket/io/chat"
# Well above the limit on attachments: past this one, a socket is dropped with no explanation.
MAX_MESSAGE_BYTES = 64 * 1024 * 1024


def client_events() -> dict[str, type[Schema]]:
    return {
        **{payload.type: payload for payload in CLIENT_PAYLOADS},
        **{f"navigate.{place}": Target for place in registry().places},
        **dict.fromkeys(registry().changes, ManualChange),
    }


def server_events() -> dict[str, type[Schema]]:
    of_sections = [payload for section in registry().sections for payload in section.events]
    return {
        **{payload.type: payload for payload in (*SERVER_PAYLOADS, *of_sections)},
        **{f"render.{place}": Render for place in registry().places},
    }


def event_callbacks() -> list[BaseRoute]:
    """OpenAPI has no word for a socket, so the events are described as a callback."""

    def chat_events(events: Schema) -> None:
        """Each property is the name of an event, and its type is that event's payload."""

    chat_events.__annotations__["events"] = _map_of("ClientEvents", client_events())
    router = APIRouter()
    answers = _map_of("ServerEvents", server_events())
    refused: dict[int | str, dict[str, Any]] = {"4XX": {"description": "An `error` event"}}
    router.post(NAMESPACE, response_model=answers, responses=refused)(chat_events)
    return router.routes


def _map_of(title: str, events: Mapping[str, type[Schema]]) -> type[Schema]:
    fields: dict[str, Any] = {
        name.replace(".", "_"): (payload, Field(alias=name)) for name, payload in events.items()
    }
    return create_model(title, __base__=Schema, **fields)
