"""One turn, from the user's message to `loading.end`, for any transport."""

import asyncio
import logging
from collections.abc import AsyncGenerator, Callable
from dataclasses import replace
from typing import Literal

import anyio

from citewell_assistant.answer import Answer
from citewell_assistant.events import (
    ChatError,
    Emit,
    Event,
    LoadingEnd,
    SessionExpired,
    UserMessage,
)
from citewell_assistant.extensions import TurnRecord
from citewell_assistant.opening import open_turn
from citewell_assistant.registry import registry
from citewell_assistant.state import ChatState
from citewell_assistant.threads import in_transaction
from citewell_assistant.transcript import Entry
from citewell_assistant.waiting import CardWait
from citewell_core.errors import NotSignedIn
from citewell_core.installation import Installation

logger = logging.getLogger(__name__)

_RUNNING: set[asyncio.Task[None]] = set()  # The event loop holds tasks only weakly.


class Turn:
    """Starts at once, as a task of its own. It never raises: a failure is an `error` event."""

    def __init__(
        self,
        installation: Installation,
        state: ChatState,
        message: UserMessage,
        emit: Emit,
        history: list[Entry] | None = None,
    ) -> None:
        """`history` stands in for the memory, for a client that keeps its own."""
        self._installation, self._state, self._emit = installation, state, emit
        self._scope = anyio.CancelScope()
        self._ended = anyio.Event()
        self._record: TurnRecord | None = None
        self.cards = CardWait(installation, emit)
        self.task = asyncio.create_task(self._run(message, history))
        _RUNNING.add(self.task)
        self.task.add_done_callback(_RUNNING.discard)

    async def stop(self) -> None:
        """Returns once the turn has stored what it had, and declined its confirmation."""
        self._scope.cancel()
        self.cards.abandon()
        with anyio.CancelScope(shield=True):
            await self._ended.wait()

    async def _run(self, message: UserMessage, history: list[Entry] | None) -> None:
        outcome: Literal["completed", "failed", "canceled"] = "canceled"
        expired = None
        try:
            with self._scope:
                await self._converse(message, history)
                outcome = "completed"
        except Exception as error:
            outcome = "failed"
            expired = error if isinstance(error, NotSignedIn) else None
            self._emit(ChatError.of(error).event())
        finally:
            conversation_id = (self._record or self._state).requester.conversation_id
            self._emit(LoadingEnd(conversation_id=conversation_id, outcome=outcome).event())
            self._ended.set()
        if expired:
            self._emit(SessionExpired(message=str(expired)).event())
        await self._hooks("after")

    async def _converse(self, message: UserMessage, history: list[Entry] | None) -> None:
        opening = await open_turn(self._installation, self._state, message, self._emit, history)
        if opening is None:
            return
        asked = opening.started.message
        self._record = TurnRecord(opening.requester, opening.agent_id, asked.number == 1, asked.id)
        answer = Answer(self._installation, self._state, opening, self._emit, self.cards)
        completed = False
        try:
            await self._hooks("before")
            await answer.give()
            completed = True
        finally:
            await answer.finish(completed)
            self._record = replace(
                self._record,
                message_id=answer.last_message_id,
                retrieved=answer.evidence.retrieved,
                completed=completed,
            )
            await self._hooks("record")

    async def _hooks(self, moment: Literal["before", "record", "after"]) -> None:
        for hook in registry().hooks:
            applies = self._record and (self._record.agent_id or not hook.agents_only)
            if self._record and applies and (action := getattr(hook, moment)):
                try:
                    await self._run_hook(action, self._record, moment == "record")
                except Exception:
                    logger.exception("A turn's %r hook failed", moment)

    async def _run_hook(self, action: Callable[..., object], turn: TurnRecord, quick: bool) -> None:
        if quick:
            await in_transaction(self._installation, lambda db: action(db, turn))
        else:
            await anyio.to_thread.run_sync(action, self._installation, turn, abandon_on_cancel=True)


async def stream_turn(
    installation: Installation,
    state: ChatState,
    message: UserMessage,
    history: list[Entry] | None = None,
) -> AsyncGenerator[Event]:
    """The events of one turn. Closing the generator cancels the turn."""
    events = asyncio.Queue[Event]()
    turn = Turn(installation, state, message, events.put_nowait, history)
    try:
        while (event := await events.get()).type != LoadingEnd.type:
            yield event
        yield event
    finally:
        await turn.stop()
