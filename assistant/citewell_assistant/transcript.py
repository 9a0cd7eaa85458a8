"""What passes between a turn and a model, as plain data in no provider's format."""

import re
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, Literal

from pydantic import BaseModel
from pydantic_core import from_json, to_json

from citewell_core.errors import Invalid
from citewell_core.providers.connection import ChatProvider

_REF = re.compile(r"\b[0-9a-f]{16}\b")
_MAX_NAMED = 1000


@dataclass(frozen=True)
class ToolSchema:
    name: str
    description: str
    parameters: dict[str, Any]
    mutating: bool

    @cached_property
    def size(self) -> int:
        """In bytes."""
        return len((self.name + self.description).encode()) + len(to_json(self.parameters))


class Call(BaseModel):
    id: str = ""
    name: str = ""
    arguments: str = ""
    extra_content: Any = None
    """Gemini's signature, which it demands back."""


class Entry(BaseModel):
    role: Literal["user", "assistant", "tool"]
    text: str = ""
    calls: list[Call] = []
    reasoning: dict[str, str] = {}
    """Reasoning text under the field name it came in, which DeepSeek demands back."""
    reasoning_items: list[dict[str, Any]] = []
    """The encrypted reasoning of the Responses API."""
    call_id: str = ""
    tool: str = ""
    untrusted: bool = False
    """It holds text from a document, the web or an outside tool."""
    bulky: bool = False
    passages: bool = False
    unsupported: list[str] = []
    """The statements of an answer that its passages did not support."""
    sources: list[str] = []
    """The refs of the sources that it drew on."""


@dataclass(frozen=True, slots=True)
class ModelRequest:
    provider: ChatProvider
    instructions: str
    entries: list[Entry]
    tools: list[ToolSchema]


@dataclass(slots=True)
class Reply:
    entry: Entry = field(default_factory=lambda: Entry(role="assistant"))
    cut_off: bool = False
    input_tokens: int = 0
    output_tokens: int = 0


def storable(text: str) -> str:
    """Without NUL and half surrogate pairs, which JSON can carry and a database cannot."""
    return text.replace("\0", "").encode(errors="replace").decode()


def cut(text: str, limit: int, remedy: str = "Ask for less at a time.") -> str:
    if len(text) <= limit:
        return text
    kept = max(0, limit - len(cut_notice(len(text), remedy)))
    return text[:kept] + cut_notice(len(text) - kept, remedy)


def cut_notice(characters: int, remedy: str) -> str:
    return f"\n[{characters} more characters were cut. {remedy}".rstrip() + "]"


def parse_arguments(arguments: str | dict[str, Any]) -> dict[str, Any]:
    if isinstance(arguments, dict):
        return arguments
    try:
        parsed = from_json(arguments.strip() or "{}", allow_inf_nan=False)
    except ValueError as error:
        raise Invalid(f"The arguments are not valid JSON: {error}.") from None
    if not isinstance(parsed, dict):
        raise Invalid("The arguments must be a JSON object.")
    return parsed


def named_sources(text: str) -> set[str]:
    """Whatever is shaped like a source's ref, however deep in a call's arguments or result."""
    return set(_REF.findall(text)[:_MAX_NAMED])


def readable_arguments(arguments: str | dict[str, Any]) -> dict[str, Any]:
    try:
        return parse_arguments(arguments)
    except Invalid:
        return {}
