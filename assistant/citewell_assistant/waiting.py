"""Holds a turn until the user has answered its confirmation card."""

from typing import Literal

import anyio

from citewell_assistant.calls import ToolResult
from citewell_assistant.dispatcher import Dispatcher
from citewell_assistant.events import ConfirmationCancel, ConfirmationRequest, Emit
from citewell_assistant.threads import in_transaction
from citewell_core.conversations import confirmations
from citewell_core.conversations.records import CallOutcome
from citewell_core.conversations.schemas import ConfirmationCard
from citewell_core.database import now
from citewell_core.installation import Installation

_POLL_SECONDS = 0.25
_UNKNOWN = "The user answered, but the outcome is not known. Check before trying again."


class CardWait:
    """Watches the database, since the answer may reach another replica."""

    def __init__(self, installation: Installation, emit: Emit) -> None:
        self._installation = installation
        self._emit = emit
        self._woken = anyio.Event()
        self._abandoned = False

    def wake(self) -> None:
        self._woken.set()

    def abandon(self) -> None:
        self._abandoned = True
        self.wake()

    async def outcome(self, card: ConfirmationCard) -> ToolResult:
        """Asks again for as long as the object keeps changing. It ends early only by `abandon`."""
        with anyio.CancelScope(shield=True):
            while True:
                self._emit(ConfirmationRequest(**dict(card)).event())
                result, reason = await self._answer(card)
                if result.card or result.outcome is CallOutcome.CANCELED:
                    reason = "changed" if result.card else reason
                    self._emit(ConfirmationCancel(id=card.id, reason=reason).event())
                if result.card is None:
                    break
                card = result.card
        return result

    async def _answer(
        self, card: ConfirmationCard
    ) -> tuple[ToolResult, Literal["declined", "expired", "changed", "canceled"]]:
        dispatcher = Dispatcher(self._installation)
        while not self._abandoned and now() < card.expires_at:
            if result := await self._poll(card):
                return result, "declined"
        why = "The turn was stopped." if self._abandoned else "The user did not answer in time."
        if result := await dispatcher.withdraw(card.id, why):
            return result, "canceled" if self._abandoned else "expired"
        # The user answered at the last moment, and the write is running.
        with anyio.move_on_after(30):
            while not (result := await self._poll(card)):
                pass
        return result or ToolResult(outcome=CallOutcome.FAILED, text=_UNKNOWN), "declined"

    async def _poll(self, card: ConfirmationCard) -> ToolResult | None:
        with anyio.move_on_after(_POLL_SECONDS):
            await self._woken.wait()
            self._woken = anyio.Event()
        stored = await in_transaction(
            self._installation, lambda db: confirmations.result_of(db, card.id)
        )
        return ToolResult.model_validate(stored) if stored else None
