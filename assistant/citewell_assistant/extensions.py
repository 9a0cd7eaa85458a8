"""What a tools module can declare besides tools and sections."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass

from sqlalchemy.orm import Session

from citewell_assistant.calls import Requester, ToolContext
from citewell_assistant.tool import Tool
from citewell_core.conversations.schemas import Citation
from citewell_core.installation import Installation


@dataclass(frozen=True, slots=True)
class ToolSource:
    """Tools that depend on the caller. It is asked for every round and call: keep it quick."""

    tools: Callable[[ToolContext], Iterable[Tool]]


@dataclass(frozen=True, slots=True)
class Persona:
    """Someone other than the assistant who answers. Sections do not apply to them."""

    instructions: str
    requester: Requester
    """The door's requester, narrowed. Every tool that it permits is offered."""
    provider_id: str | None = None


@dataclass(frozen=True, slots=True)
class PersonaSource:
    """Finds the persona of an agent id, or refuses if the caller may not talk to it."""

    persona: Callable[[ToolContext, str], Persona]


@dataclass(frozen=True, slots=True)
class TurnRecord:
    requester: Requester
    agent_id: str | None
    first_turn: bool
    question_id: str
    message_id: str | None = None
    """The turn's last answer, once there is one."""
    retrieved: tuple[Citation, ...] = ()
    """Every passage that the model was shown."""
    completed: bool = False


@dataclass(frozen=True, slots=True)
class TurnHook:
    """Each runs in a thread, and a failure is only logged. The answer waits for `before`."""

    before: Callable[[Installation, TurnRecord], object] | None = None
    record: Callable[[Session, TurnRecord], object] | None = None
    """Quick database work, committed before `loading.end` however the turn ended."""
    after: Callable[[Installation, TurnRecord], object] | None = None
    agents_only: bool = False
    """Spares the assistant's own turns the trips to a thread."""
