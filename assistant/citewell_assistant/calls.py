"""What a tool receives and returns, and what the dispatcher makes of a call."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any, TypeVar

from anyio import to_thread

from citewell_assistant.events import Event, Location, Payload
from citewell_core.context import Context, acting_as
from citewell_core.conversations.records import CallOutcome
from citewell_core.conversations.schemas import ApprovalScope, Citation, ConfirmationCard
from citewell_core.installation import Installation, roll_back
from citewell_core.schema import Schema

Value = TypeVar("Value")


class Requester(Schema):
    """Who calls, through which door, and how that door narrows the user's own rights.

    It is stored with a confirmation, so that any replica can finish the call.
    """

    user_id: str
    channel: str = "chat"
    location: Location = Location()
    conversation_id: str | None = None
    connection_id: str | None = None
    """The socket, which alone may answer its confirmations."""
    permission: str | None = None
    """What the door itself needs."""
    read_only: bool = False
    allow_dangerous: bool = True
    only_tools: frozenset[str] | None = None
    only_global_and: frozenset[str] | None = None
    """Narrows searching and reading to global sources plus these."""
    seen_refs: frozenset[str] = frozenset()
    """The sources whose text the model has been shown in this conversation."""
    confirm_by_link: bool = False
    """The client has no card: a write is only previewed, and its result is a link."""
    bindings: dict[str, str] = {}
    """For a `ToolSource` or a tool to know the door by, such as an agent's id."""


@dataclass(slots=True)
class Effects:
    """What a tool asks of the client. It is passed on only if the call succeeds."""

    events: list[Event] = field(default_factory=list)
    shown: Location | None = None
    untrusted: bool = False
    """This one result holds document or web text, though not all of the tool's results do."""


@dataclass(frozen=True, slots=True)
class ToolContext(Context):
    """A tool's first parameter. Pass it on to services."""

    requester: Requester
    effects: Effects = field(default_factory=Effects)

    @classmethod
    def of(cls, ctx: Context, requester: Requester) -> "ToolContext":
        return cls(ctx.installation, ctx.db, ctx.actor, requester)

    @property
    def project_id(self) -> str:
        return self.requester.location.project

    def show(self, place: str, **target: Any) -> Location:
        """Opens a place beside the chat. The next round has that section's prompt and tools."""
        here = {"project_id": self.project_id, "account_id": self.requester.location.account_id}
        self.effects.shown = Location(place=place, **{**here, **target})
        return self.effects.shown

    def send(self, payload: Payload) -> None:
        self.effects.events.append(payload.event())


@dataclass(frozen=True, slots=True)
class SlowContext:
    """The first parameter of an `async` tool, which holds no transaction while it waits."""

    installation: Installation
    requester: Requester
    effects: Effects
    may_write: bool

    async def run(self, work: Callable[[ToolContext], Value]) -> Value:
        """One transaction as the user. It is rolled back unless this is an approved write."""

        def transact() -> Value:
            with acting_as(self.installation, self.requester.user_id) as ctx:
                value = work(
                    ToolContext(ctx.installation, ctx.db, ctx.actor, self.requester, self.effects)
                )
                if not self.may_write:
                    roll_back(ctx.db)
                return value

        return await to_thread.run_sync(transact)


@dataclass(frozen=True, slots=True)
class Change:
    """What a write returns: the object before and after. None is "does not exist"."""

    subject: str
    """The object's name, for the card."""
    before: object
    after: object


@dataclass(frozen=True, slots=True)
class Passages:
    """What a tool returns for the answer to cite."""

    passages: list[Citation]
    note: str = ""
    """What else the model should know, such as what could not be searched."""
    following: int | None = None
    """Of a stretch of one source: how many passages come after it."""


class ToolResult(Schema):
    outcome: CallOutcome
    text: str = ""
    """For the model. Passages are apart, since the turn numbers them."""
    passages: list[Citation] | None = None
    following: int | None = None
    card: ConfirmationCard | None = None
    scope: ApprovalScope | None = None
    """How far the user's approval went, if they gave one."""
    events: list[Event] = []
    shown: Location | None = None
    permission: str | None = None
    untrusted: bool = False
    bulky: bool = False
    duration_ms: int = 0
    summary: str = ""
    """For the tool log, whose readers may not see the data: it holds none."""
