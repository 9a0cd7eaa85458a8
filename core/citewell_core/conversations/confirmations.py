"""One-time confirmations. Each change of state is one statement, so that one caller wins."""

import secrets
from datetime import timedelta
from typing import Any

from sqlalchemy import delete, select, update
from sqlalchemy.orm import Session

from citewell_core.conversations.records import (
    CallOutcome,
    Confirmation,
    ConfirmationState,
    ToolInvocation,
)
from citewell_core.conversations.schemas import ConfirmationCard
from citewell_core.database import now
from citewell_core.errors import Denied, NotFound

_GONE = "This confirmation has expired or has already been answered."
_KEPT_AFTER_EXPIRY = timedelta(hours=1)  # A slow write may still be running.


def new_token() -> str:
    return f"cf_{secrets.token_urlsafe(24)}"


def keep_confirmation(db: Session, confirmation: Confirmation) -> None:
    """Also clears away those that nobody answered, such as links never opened."""
    lapsed = select(Confirmation.invocation_id).where(
        Confirmation.state == ConfirmationState.PENDING, Confirmation.expires_at < now()
    )
    db.execute(
        update(ToolInvocation)
        .where(ToolInvocation.id.in_(lapsed), ToolInvocation.status == CallOutcome.PENDING)
        .values(status=CallOutcome.CANCELED)
    )
    db.execute(delete(Confirmation).where(Confirmation.expires_at < now() - _KEPT_AFTER_EXPIRY))
    db.add(confirmation)


def waiting_card(db: Session, user_id: str, token: str) -> ConfirmationCard:
    return ConfirmationCard.model_validate(_waiting(db, user_id, token).card)


def claim(db: Session, user_id: str, token: str, connection_id: str | None) -> Confirmation:
    """Takes the one right to answer. A wrong user or connection does not use it up."""
    if _waiting(db, user_id, token).connection_id != connection_id:
        raise Denied("This confirmation can be answered only where it was asked.")
    confirmation = take(db, token)
    if confirmation is None:
        raise NotFound(_GONE)
    return confirmation


def take(db: Session, token: str) -> Confirmation | None:
    """None if someone else came first."""
    return db.scalar(
        update(Confirmation)
        .filter_by(id=token, state=ConfirmationState.PENDING)
        .values(state=ConfirmationState.CLAIMED)
        .returning(Confirmation)
    )


def settle(db: Session, token: str, result: dict[str, Any]) -> None:
    """Leaves the result for the turn that waits, which may be on another replica."""
    settled = {"state": ConfirmationState.SETTLED, "result": result, "proposal": {}, "card": {}}
    db.execute(update(Confirmation).filter_by(id=token).values(settled))


def result_of(db: Session, token: str) -> dict[str, Any] | None:
    confirmation = db.get(Confirmation, token)
    return confirmation.result if confirmation else None


def _waiting(db: Session, user_id: str, token: str) -> Confirmation:
    confirmation = db.get(Confirmation, token)
    if confirmation is None:
        raise NotFound(_GONE)
    if confirmation.user_id != user_id:
        raise Denied("This confirmation is for someone else.")
    if confirmation.state != ConfirmationState.PENDING or confirmation.expires_at <= now():
        raise NotFound(_GONE)
    return confirmation
