"""The chat over server-sent events, and confirmations."""

from collections.abc import AsyncIterator
from contextlib import aclosing
from functools import partial
from typing import Annotated

from fastapi import APIRouter, Depends, Path
from fastapi.sse import EventSourceResponse
from pydantic import AfterValidator

from citewell_api.chat.protocol import MAX_MESSAGE_BYTES, event_callbacks
from citewell_api.dependencies import Caller, PresentedToken, ThisInstallation
from citewell_api.handshake import actor_of
from citewell_assistant.calls import Requester
from citewell_assistant.dispatcher import Dispatcher
from citewell_assistant.events import ConfirmationResponse, Event, Location, UserMessage
from citewell_assistant.session import known_location
from citewell_assistant.state import ChatState
from citewell_assistant.turn import stream_turn
from citewell_core.conversations.confirmations import waiting_card
from citewell_core.conversations.records import CallOutcome
from citewell_core.conversations.schemas import ConfirmationCard
from citewell_core.people.permissions import Permission
from citewell_core.schema import Schema

router = APIRouter(prefix="/ai/chat", tags=["Chat"])


class ChatRequest(UserMessage):
    location: Annotated[Location, AfterValidator(known_location)] = Location()


class ConfirmationOutcome(Schema):
    outcome: CallOutcome
    message: str
    """The tool's result, or why it did not run."""
    confirmation: ConfirmationCard | None
    """The new card, if the object has changed since the preview."""


def _chat_state(installation: ThisInstallation, token: PresentedToken) -> ChatState:
    actor = actor_of(installation, token)
    actor.require(Permission.CHAT)
    requester = Requester(user_id=actor.id, permission=Permission.CHAT)
    return ChatState(requester, partial(actor_of, installation, token))


@router.post(
    "",
    response_class=EventSourceResponse,
    callbacks=event_callbacks(),
    max_body_size=MAX_MESSAGE_BYTES,
)
async def chat(
    installation: ThisInstallation,
    state: Annotated[ChatState, Depends(_chat_state)],
    request: ChatRequest,
) -> AsyncIterator[Event]:
    """One turn. Closing the stream cancels it."""
    state.requester.location = request.location
    async with aclosing(stream_turn(installation, state, request)) as events:
        async for event in events:
            yield event


@router.get("/tools/confirm/{id}")
def get_confirmation(ctx: Caller, token: Annotated[str, Path(alias="id")]) -> ConfirmationCard:
    """A card that still waits, for its owner alone."""
    return waiting_card(ctx.db, ctx.actor.id, token)


@router.post("/tools/confirm")
async def confirm_tool(ctx: Caller, response: ConfirmationResponse) -> ConfirmationOutcome:
    """Approves or declines a write. Only the first answer counts."""
    dispatcher = Dispatcher(ctx.installation)
    result = await dispatcher.answer(ctx.actor.id, response.id, response.approved)
    return ConfirmationOutcome(
        outcome=result.outcome, message=result.text, confirmation=result.card
    )
