"""One client's connection: handles its events in order, while a turn runs beside them."""

import asyncio
from collections.abc import Callable
from typing import Any

from citewell_assistant import events
from citewell_assistant.dispatcher import Dispatcher
from citewell_assistant.events import Emit, Location
from citewell_assistant.registry import registry
from citewell_assistant.state import ChatState
from citewell_assistant.threads import as_user, bookkeeping
from citewell_assistant.turn import Turn
from citewell_core.context import Context
from citewell_core.conversations import history
from citewell_core.errors import Invalid, NotFound, NotSignedIn, RateLimited
from citewell_core.installation import Installation

_MAX_WAITING_EVENTS = 200
_NAVIGATE = "navigate."


class Session:
    def __init__(self, installation: Installation, state: ChatState, emit: Emit) -> None:
        self._installation, self._state, self._emit = installation, state, emit
        self._inbox = asyncio.Queue[tuple[str, Any] | None]()
        self._turn: Turn | None = None
        self._closed = False

    def receive(self, name: str, payload: Any) -> None:
        if self._inbox.qsize() < _MAX_WAITING_EVENTS:
            self._inbox.put_nowait((name, {} if payload is None else payload))
        else:
            self._refuse(name, RateLimited("Too many events are waiting.", 1))

    def close(self) -> None:
        self._closed = True
        self._inbox.put_nowait(None)

    async def serve(self, conversation_id: str | None) -> None:
        """Runs until `close`. Events that arrive before the history is sent wait for it."""
        try:
            await self._send_history(lambda ctx: _conversation_to_open(ctx, conversation_id))
        except Exception as error:
            self._refuse("connect", error)
        while (event := await self._inbox.get()) and not self._closed:
            try:
                await self._handle(*event)
            except Exception as error:
                self._refuse(event[0], error)
        await self._stop_turn()

    async def _handle(self, name: str, payload: Any) -> None:
        if not isinstance(payload, dict):
            raise Invalid(f"The payload of {name[:100]} must be one JSON object.")
        match name:
            case events.UserMessage.type:
                await self._stop_turn()
                message = events.UserMessage.model_validate(payload)
                self._turn = Turn(self._installation, self._state, message, self._emit)
            case events.CancelMessage.type:
                await self._stop_turn()
            case events.ConfirmationResponse.type:
                await self._answer_card(events.ConfirmationResponse.model_validate(payload))
            case events.EndApprovals.type:
                self._end_approvals()
            case events.SeekHistory.type:
                await self._seek(events.SeekHistory.model_validate(payload))
            case events.ContextRestore.type:
                await self._restore(events.ContextRestore.model_validate(payload))
            case _ if name.startswith(_NAVIGATE):
                self._move(name.removeprefix(_NAVIGATE), events.Target.model_validate(payload))
            case _ if name in registry().changes:
                self._state.note_change(name, events.ManualChange.model_validate(payload))
            case _:
                raise Invalid(f"There is no event named {name[:100]!r}.")

    def _refuse(self, name: str, error: Exception) -> None:
        self._emit(events.ChatError.of(error).event())
        if name == events.UserMessage.type:
            self._emit(events.LoadingEnd(conversation_id=None, outcome="failed").event())
        if isinstance(error, NotSignedIn):
            self._emit(events.SessionExpired(message=str(error)).event())

    async def _stop_turn(self) -> None:
        if self._turn:
            await self._turn.stop()

    async def _answer_card(self, response: events.ConfirmationResponse) -> None:
        await bookkeeping(self._installation, self._state.check_credential)
        requester = self._state.requester
        await Dispatcher(self._installation).answer(
            requester.user_id,
            response.id,
            response.approved,
            response.scope,
            requester.connection_id,
        )
        if self._turn:
            self._turn.cards.wake()

    def _end_approvals(self) -> None:
        if conversation_id := self._state.requester.conversation_id:
            self._state.approvals.pop(conversation_id, None)
            self._emit(events.StandingApprovals(conversation_id=conversation_id).event())

    async def _seek(self, seek: events.SeekHistory) -> None:
        await bookkeeping(self._installation, self._state.check_credential)
        wanted = seek.conversation_id or self._state.requester.conversation_id
        await self._send_history(lambda _ctx: wanted, seek.before)

    async def _send_history(
        self, choose: Callable[[Context], str | None], before: int | None = None
    ) -> None:
        def read(ctx: Context) -> events.History:
            if conversation_id := choose(ctx):
                return events.History(**dict(history.read_history(ctx, conversation_id, before)))
            return events.History(conversation_id=None, messages=[], has_more=False)

        page = await as_user(self._installation, self._state.requester.user_id, read)
        self._state.requester.conversation_id = page.conversation_id
        self._emit(page.event())

    async def _restore(self, context: events.ContextRestore) -> None:
        self._move(context.place, context)  # First: the conversation may have been deleted.
        requester = self._state.requester
        if wanted := context.conversation_id:
            requester.conversation_id = await as_user(
                self._installation,
                requester.user_id,
                lambda ctx: history.require_conversation(ctx, wanted).id,
            )
        restored = events.ContextSet(
            **dict(requester.location), conversation_id=requester.conversation_id
        )
        self._emit(restored.event())

    def _move(self, place: str, target: events.Target) -> None:
        """Nothing is checked here: each tool and snapshot checks access when it runs."""
        here = self._state.requester.location
        self._state.requester.location = known_location(
            Location(
                place=place,
                project_id=target.project_id or here.project,
                account_id=target.account_id or here.account_id,
                ref=target.ref,
                page=target.page,
            )
        )


def known_location(location: Location) -> Location:
    if location.place not in registry().places:
        raise Invalid(f"There is no place named {location.place!r}.")
    return location


def _conversation_to_open(ctx: Context, wanted: str | None) -> str | None:
    if wanted is None:
        return history.latest_conversation_id(ctx)
    try:
        return history.require_conversation(ctx, wanted).id
    except NotFound:
        return None
