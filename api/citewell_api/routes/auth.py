"""The ways in. These routes need no token, and answer with a session cookie."""

from datetime import timedelta
from typing import Annotated
from urllib.parse import urlencode

from fastapi import APIRouter, Depends, Query, Request, Response
from fastapi.responses import RedirectResponse

from citewell_api.credentials import SESSION_COOKIE, read_cookie, require_own_origin, write_cookie
from citewell_api.dependencies import BaseUrl, ThisClient, ThisInstallation
from citewell_api.middleware.early_refusal import SMALL_BODY_BYTES
from citewell_core.context import acting_as
from citewell_core.errors import CitewellError
from citewell_core.people import oidc, sessions
from citewell_core.people.profile import Me, get_me
from citewell_core.people.sessions import LinkToken, NewSession
from citewell_core.projects import invitations

_FLOW_COOKIE = "citewell_sign_in"

router = APIRouter(prefix="/auth", tags=["Signing in"], max_body_size=SMALL_BODY_BYTES)


class _Browser:
    """The page that signs in or out. Another site could otherwise do either for its visitor."""

    def __init__(
        self, installation: ThisInstallation, request: Request, response: Response
    ) -> None:
        require_own_origin(installation, request)
        self.installation, self.request, self.response = installation, request, response

    def enter(self, session: NewSession) -> Me:
        write_cookie(self.request, self.response, SESSION_COOKIE, session.token, session.lifetime)
        with acting_as(self.installation, session.user_id) as ctx:
            return get_me(ctx)

    def leave(self) -> None:
        sessions.sign_out(self.installation, read_cookie(self.request, SESSION_COOKIE))
        write_cookie(self.request, self.response, SESSION_COOKIE, "", timedelta(0))


Browser = Annotated[_Browser, Depends()]


@router.get("/options")
def get_sign_in_options(installation: ThisInstallation) -> sessions.SignInOptions:
    return sessions.sign_in_options(installation)


@router.post("/sign-in")
def sign_in(browser: Browser, client: ThisClient, attempt: sessions.SignIn) -> Me:
    return browser.enter(sessions.sign_in(browser.installation, attempt, client))


@router.post("/sign-out", status_code=204)
def sign_out(browser: Browser) -> None:
    browser.leave()


@router.post("/setup/inspect")
def inspect_password_link(installation: ThisInstallation, link: LinkToken) -> sessions.LinkOwner:
    return sessions.link_owner(installation, link)


@router.post("/setup")
def choose_password(browser: Browser, client: ThisClient, chosen: sessions.ChosenPassword) -> Me:
    """Uses the set-up link, or a link that resets a password."""
    return browser.enter(sessions.choose_password(browser.installation, chosen, client))


@router.post("/join/inspect")
def inspect_invitation(
    installation: ThisInstallation, link: LinkToken
) -> invitations.InvitationOffer:
    return invitations.describe_invitation(installation, link)


@router.post("/join")
def join(browser: Browser, client: ThisClient, joining: invitations.Joining) -> Me:
    return browser.enter(invitations.join(browser.installation, joining, client))


@router.get("/oidc/start", status_code=303, response_class=RedirectResponse)
def start_oidc_sign_in(
    installation: ThisInstallation,
    request: Request,
    base_url: BaseUrl,
    next_path: Annotated[str, Query(alias="next", max_length=1000)] = "/",
) -> RedirectResponse:
    callback = base_url + request.url_for("finish_oidc_sign_in").path
    try:
        address, flow = oidc.begin_sign_in(installation, callback, next_path)
    except CitewellError as refusal:
        return _back_to_sign_in(refusal)
    response = RedirectResponse(address, 303)
    write_cookie(request, response, _FLOW_COOKIE, flow, timedelta(seconds=oidc.FLOW_SECONDS))
    return response


@router.get("/oidc/callback", status_code=303, response_class=RedirectResponse)
def finish_oidc_sign_in(
    installation: ThisInstallation,
    request: Request,
    client: ThisClient,
    state: str = "",
    code: str = "",
) -> RedirectResponse:
    flow = read_cookie(request, _FLOW_COOKIE)
    try:
        session, next_path = oidc.finish_sign_in(installation, flow, state, code, client)
    except CitewellError as refusal:
        return _back_to_sign_in(refusal)
    response = RedirectResponse(next_path, 303)
    write_cookie(request, response, _FLOW_COOKIE, "", timedelta(0))
    write_cookie(request, response, SESSION_COOKIE, session.token, session.lifetime)
    return response


def _back_to_sign_in(refusal: CitewellError) -> RedirectResponse:
    return RedirectResponse(f"/sign-in?{urlencode({'error': str(refusal)})}", 303)
