"""The tools of outside MCP servers: finding them, and calling them for an agent."""

import hashlib
import json
import re
from collections.abc import Iterator
from typing import Any

import anyio
from sqlalchemy import select
from sqlalchemy.orm import Session

from citewell_core.agents.records import AgentRevision
from citewell_core.errors import CitewellError, Unavailable
from citewell_core.fetching.errors import FetchFailed
from citewell_core.installation import Installation
from citewell_core.integrations.calls import Call
from citewell_core.integrations.records import Integration
from citewell_core.integrations.schemas import OutsideTool

_DESCRIPTION_CHARACTERS = 2000
_SCHEMA_CHARACTERS = 100_000
TOOL_ERROR = "The tool reported an error."


def discover_tools(installation: Installation, server: Integration) -> dict[str, Any]:
    """The server's new `tools`, and the `read_only_tools` marks that still hold."""
    from citewell_core.integrations import mcp_client

    names = {tool["remoteName"]: tool["name"] for tool in server.tools}
    found = {}
    for listed in anyio.run(mcp_client.list_tools, installation, server):
        if len(json.dumps(listed.input_schema)) > _SCHEMA_CHARACTERS:
            raise FetchFailed(f"A tool's schema has more than {_SCHEMA_CHARACTERS:,} characters.")
        tool = OutsideTool(
            name=names.get(listed.name) or _model_name(server, listed.name),
            remote_name=listed.name,
            description=(listed.description or "")[:_DESCRIPTION_CHARACTERS],
            # Some providers refuse an object without "properties".
            parameters={"properties": {}, **listed.input_schema},
        )
        found[tool.name] = tool.model_dump()
    unchanged = {tool["name"] for tool in server.tools if found.get(tool["name"]) == tool}
    marks = [name for name in server.read_only_tools if name in unchanged]
    return {"tools": list(found.values()), "read_only_tools": marks}


def _model_name(server: Integration, remote_name: str) -> str:
    """The digest keeps a later server from inheriting the agents that chose this one's tool."""
    digest = hashlib.sha256(f"{server.id} {remote_name}".encode()).hexdigest()[:6]
    words = re.findall(r"[A-Za-z0-9]+", f"{server.name[:16].lower()} {remote_name}")
    return f"{'_'.join(words)[:57] or 'tool'}_{digest}"


def chosen_tools(db: Session, revision: AgentRevision) -> Iterator[tuple[Integration, OutsideTool]]:
    """Only from the agent's own project, whatever names it lists."""
    servers = select(Integration).filter_by(project_id=revision.agent.project_id, enabled=True)
    for server in db.scalars(servers).all():
        for tool in server.tools:
            if tool["name"] in revision.tools:
                yield server, OutsideTool.model_validate(tool)


async def call_outside_tool(
    installation: Installation,
    user_id: str,
    server: Integration,
    tool: OutsideTool,
    arguments: dict[str, Any],
) -> tuple[bool, str]:
    """Whether it succeeded, and what it said. The caller has asked the user, if that is needed."""
    from citewell_core.integrations import mcp_client

    call = Call(installation, server.id, user_id, tool.name, "It was stopped before it answered.")
    try:
        succeeded, text = await mcp_client.call_tool(
            installation, server, tool.remote_name, arguments
        )
        call.error = None if succeeded else TOOL_ERROR
    except CitewellError as failure:
        call.error = str(failure)
        raise Unavailable(f"The integration {server.name} failed. {failure}") from failure
    finally:
        with anyio.CancelScope(shield=True):
            await anyio.to_thread.run_sync(call.commit)
    return succeeded, text
