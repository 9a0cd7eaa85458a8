"""The MCP gateway and its upload links. While it is off, they answer 404."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from typing import Annotated

from anyio import to_thread
from fastapi import APIRouter, Depends, FastAPI, Header, HTTPException, Request, Response
from starlette.datastructures import UploadFile
from starlette.types import Receive, Scope, Send

from citewell_api.credentials import require_own_origin
from citewell_api.dependencies import BaseUrl, ThisInstallation
from citewell_api.progress import STREAMS_PROGRESS, ProgressResponse, stream_progress
from citewell_api.routes.sources import MAX_UPLOAD_BYTES
from citewell_api.unknown_fields import refuse_fields
from citewell_assistant.events import Key
from citewell_assistant.tools.gateway import gateway_requester
from citewell_core.errors import Invalid, NotFound, NotSignedIn
from citewell_core.gateway import upload_links
from citewell_core.gateway.admission import admit
from citewell_core.gateway.settings import GatewaySettings
from citewell_core.projects.records import DEFAULT_PROJECT


@asynccontextmanager
async def _lifespan(app: FastAPI) -> AsyncIterator[None]:
    if not app.state.installation.settings_of(GatewaySettings).mcp_enabled:
        yield
        return
    from citewell_api.mcp_server import session_manager

    app.state.mcp = session_manager(app.state.installation)
    async with app.state.mcp.run():
        yield


async def _require_open(installation: ThisInstallation, request: Request) -> None:
    if not installation.settings_of(GatewaySettings).mcp_enabled:
        raise NotFound("The MCP gateway is off. CITEWELL_MCP_ENABLED=true opens it.")
    require_own_origin(installation, request)


router = APIRouter(
    prefix="/ai/mcp", tags=["MCP"], dependencies=[Depends(_require_open)], lifespan=_lifespan
)


class _AnsweredBySdk(Response):
    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        await scope["app"].state.mcp.handle_request(scope, receive, send)


@router.api_route("", methods=["POST", "GET", "DELETE"], include_in_schema=False)
def speak_mcp(
    installation: ThisInstallation,
    request: Request,
    base_url: BaseUrl,
    project: Key = DEFAULT_PROJECT,
    authorization: Annotated[str, Header()] = "",
    x_acting_user: Annotated[str, Header()] = "",
) -> Response:
    """A browser's session is not accepted, so no page can call it in its visitor's name."""
    if request.method != "POST":
        raise HTTPException(405, "The gateway has no sessions or streams.", {"Allow": "POST"})
    scheme, _, token = authorization.partition(" ")
    if scheme.lower() != "bearer":
        raise NotSignedIn("Send a token as `Authorization: Bearer <token>`.")
    # HTTP headers are read as Latin-1, but clients send a name as UTF-8.
    username = x_acting_user.encode("latin-1").decode(errors="replace")
    admission = admit(installation, token.strip(), username)
    request.state.requester = gateway_requester(admission, project, base_url)
    return _AnsweredBySdk()


@router.post("/uploads/{token}", max_body_size=MAX_UPLOAD_BYTES, **STREAMS_PROGRESS)
async def upload_by_link(
    installation: ThisInstallation, request: Request, token: str
) -> ProgressResponse:
    """Takes the multipart field `file`. The link, from `upload_knowledge_file`, is the key."""
    request.state.actor = await to_thread.run_sync(upload_links.uploader, installation, token)
    async with request.form(max_files=1) as form:
        if not isinstance(file := form.get("file"), UploadFile):
            raise Invalid("Send the file as the multipart field `file`: curl -F file=@PATH.")
        refuse_fields(sorted(form.keys() - {"file"}))
        revision = await to_thread.run_sync(
            upload_links.use_upload_link, installation, token, file.file
        )
    return stream_progress(installation, revision.id)
