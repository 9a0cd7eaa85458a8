"""The signed-in user's own profile, password, sessions and API tokens."""

from fastapi import APIRouter

from citewell_api.dependencies import Caller, PresentedToken, ThisClient
from citewell_api.middleware.operation_log import LOGS_ARGUMENTS
from citewell_core.people import profile, sessions, tokens
from citewell_core.people.records import ApiToken, BrowserSession
from citewell_core.projects import invitations
from citewell_core.projects.projects import ProjectView

router = APIRouter(prefix="/me", tags=["Me"], dependencies=LOGS_ARGUMENTS)


@router.get("")
def get_me(ctx: Caller) -> profile.Me:
    return profile.get_me(ctx)


@router.put("")
def update_me(ctx: Caller, changes: profile.ProfileChanges) -> profile.Me:
    return profile.update_me(ctx, changes)


@router.put("/password", status_code=204)
def change_password(
    ctx: Caller, change: sessions.PasswordChange, client: ThisClient, token: PresentedToken
) -> None:
    """Ends every other session."""
    sessions.change_password(ctx, change, client, token)


@router.get("/sessions")
def list_sessions(ctx: Caller, token: PresentedToken) -> list[sessions.SessionView]:
    return sessions.list_sessions(ctx, token)


@router.delete("/sessions/{id}", status_code=204)
def revoke_session(ctx: Caller, id: str) -> None:
    tokens.revoke(ctx, BrowserSession, id)


@router.get("/tokens")
def list_tokens(ctx: Caller) -> list[tokens.TokenView]:
    return tokens.list_tokens(ctx)


@router.post("/tokens", status_code=201)
def create_token(ctx: Caller, new: tokens.NewToken) -> tokens.IssuedToken:
    return tokens.create_token(ctx, new)


@router.delete("/tokens/{id}", status_code=204)
def revoke_token(ctx: Caller, id: str) -> None:
    tokens.revoke(ctx, ApiToken, id)


@router.post("/invitations")
def accept_invitation(ctx: Caller, link: sessions.LinkToken) -> ProjectView:
    return invitations.accept_invitation(ctx, link)
