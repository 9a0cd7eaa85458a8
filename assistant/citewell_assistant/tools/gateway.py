"""The tools that only MCP clients get, and how the gateway narrows a user's rights."""

from typing import Annotated

from pydantic import Field

from citewell_assistant.calls import Change, Requester, ToolContext, ToolResult
from citewell_assistant.events import Location
from citewell_assistant.sections import Place, Section
from citewell_assistant.tool import Write, only, tool
from citewell_assistant.tools.knowledge import Ref, may_edit
from citewell_core.conversations.records import Confirmation, ConfirmationState
from citewell_core.database import now
from citewell_core.errors import NotFound
from citewell_core.gateway.admission import Admission
from citewell_core.gateway.upload_links import create_upload_link
from citewell_core.people.permissions import Permission
from citewell_core.projects.access import require_project
from citewell_core.projects.records import ProjectRole
from citewell_core.sources.reading import ChunkQuery, Knowledge, read_knowledge
from citewell_core.sources.schemas import NewSource
from citewell_core.sources.uploads import accepted_filename

_CREDENTIAL = "mcp_credential"
"""A binding: the credential's id, or empty for a personal token."""
SITE = "mcp_site"
"""A binding: the start of links, as the client reaches Citewell."""

MCP = Section(
    name="mcp",
    prompt="Here the user connects an editor or an outside system over MCP. Tokens are created "
    "only on the page, since they must not pass through you.",
    places={"mcp.list": Place("MCP connections", "/ai/mcp-client")},
)


def gateway_requester(admission: Admission, project_id: str, site: str) -> Requester:
    credential = admission.credential
    listed = credential.tools if credential else None
    return Requester(
        user_id=admission.user_id,
        channel=admission.label,
        location=Location(project_id=project_id),
        permission=Permission.CHAT,
        read_only=not (credential and credential.allow_write),
        allow_dangerous=False,
        only_tools=None if listed is None else frozenset([*listed, confirmation_result.name]),
        confirm_by_link=True,
        bindings={_CREDENTIAL: credential.id if credential else "", SITE: site},
    )


def _over_mcp(ctx: ToolContext) -> bool:
    return _CREDENTIAL in ctx.requester.bindings


@tool("knowledge", available=_over_mcp, untrusted=True, max_characters=2_000_000)
def get_knowledge(
    ctx: ToolContext,
    ref: Ref,
    offset: int = 0,
    limit: Annotated[int, Field(ge=1, le=100, description="20 by default.")] = 20,
    page: Annotated[int | None, Field(description="Only the chunks of this page.")] = None,
) -> Knowledge:
    """Get a source's stored chunks with their metadata, to judge how well it was read."""
    query = ChunkQuery(offset=offset, limit=limit, page=page)
    return read_knowledge(ctx, ctx.project_id, ref, query)


def _upload(
    ctx: ToolContext, filename: str, name: str | None = None, description: str | None = None
) -> Change:
    """Not a rehearsal, since each link differs."""
    project = require_project(ctx, ctx.project_id, ProjectRole.EDITOR)
    file = {"project": project.name, "filename": accepted_filename(filename)}
    details = NewSource(name=name or file["filename"], description=description)
    return Change(str(details.name), None, only(details, "name", "description") | file)


@tool(
    "knowledge",
    write=Write("Upload a file", _upload),
    available=lambda ctx: _over_mcp(ctx) and may_edit(ctx),
)
def upload_knowledge_file(
    ctx: ToolContext, filename: str, name: str | None = None, description: str | None = None
) -> str:
    """Get a one-time link to which a file can be sent, to become a source of the project."""
    details = NewSource(name=name, description=description)
    credential_id = ctx.requester.bindings[_CREDENTIAL]
    link = create_upload_link(ctx, credential_id, ctx.project_id, filename, details)
    return (
        f"The file can be sent once, until {link.expires_at:%Y-%m-%d %H:%M} UTC, with: "
        f"curl -F file=@PATH {ctx.requester.bindings[SITE]}{link.path}"
    )


@tool("gateway", available=lambda ctx: _over_mcp(ctx) and not ctx.requester.read_only)
def confirmation_result(
    ctx: ToolContext, token: Annotated[str, Field(description="From the confirmation link.")]
) -> dict[str, str]:
    """Learn whether the user has confirmed a write, and get its result."""
    confirmation = ctx.db.get(Confirmation, token)
    if confirmation is None or confirmation.user_id != ctx.actor.id:
        raise NotFound("There is no such confirmation. It may have expired.")
    if confirmation.result:
        result = ToolResult.model_validate(confirmation.result)
        return {"outcome": result.outcome, "message": result.text}
    if confirmation.state == ConfirmationState.PENDING and confirmation.expires_at <= now():
        return {"outcome": "canceled", "message": "The link expired. Nothing was done."}
    return {"outcome": "pending", "message": "The user has not confirmed it yet."}
