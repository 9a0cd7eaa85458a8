"""Speaks to an outside MCP server over Streamable HTTP, through the fetch guard."""

import json
from collections.abc import Awaitable, Callable
from typing import Any, TypeVar

import anyio
import httpx2
from mcp import Client, MCPError, types
from mcp.client.streamable_http import streamable_http_client

from citewell_core.encryption import decrypt
from citewell_core.errors import CitewellError
from citewell_core.fetching.clients import explained, guarded_async_client
from citewell_core.fetching.errors import FetchFailed
from citewell_core.installation import Installation
from citewell_core.integrations.records import Integration
from citewell_core.integrations.schemas import MAX_TOOLS
from citewell_core.integrations.settings import IntegrationSettings
from citewell_core.redaction import REDACTED

Value = TypeVar("Value")

_MEGABYTES = 4


async def list_tools(installation: Installation, server: Integration) -> list[types.Tool]:
    async def every_page(client: Client) -> list[types.Tool]:
        page = await client.list_tools()
        tools = list(page.tools)
        while page.next_cursor and len(tools) <= MAX_TOOLS:
            page = await client.list_tools(cursor=page.next_cursor)
            tools += page.tools
        return tools

    tools = await _in_session(installation, server, every_page)
    if len(tools) > MAX_TOOLS:
        raise FetchFailed(f"The server has more than {MAX_TOOLS} tools.")
    return tools


async def call_tool(
    installation: Installation, server: Integration, name: str, arguments: dict[str, Any]
) -> tuple[bool, str]:
    """Whether the tool succeeded, and what it said. The server checks the arguments."""

    async def call(client: Client) -> tuple[bool, str]:
        try:
            result = await client.call_tool(name, arguments)
        except MCPError as refusal:
            if refusal.code != types.INVALID_PARAMS:
                raise
            return False, refusal.message
        text = "\n".join(map(_text_of, result.content))
        return not result.is_error, text or json.dumps(result.structured_content or {})

    succeeded, text = await _in_session(installation, server, call)
    secret = _secret(installation, server)
    return succeeded, text.replace(secret, REDACTED) if secret else text


def _text_of(block: types.ContentBlock) -> str:
    match block:
        case types.TextContent(text=text):
            return text
        case types.EmbeddedResource(resource=types.TextResourceContents(text=text)):
            return text
        case types.ResourceLink():
            return f"{block.name}: {block.uri}"
    return f"[A block of type {block.type}, which is not text, was left out.]"


def _secret(installation: Installation, server: Integration) -> str | None:
    return server.encrypted_secret and decrypt(installation, server.encrypted_secret)


async def _in_session(
    installation: Installation, server: Integration, work: Callable[[Client], Awaitable[Value]]
) -> Value:
    """Every failure is raised in our own words, with nothing that the server wrote."""
    seconds = installation.settings_of(IntegrationSettings).outside_tool_seconds
    headers = {}
    if secret := _secret(installation, server):
        name = server.secret_header
        headers = {name: secret} if name else {"Authorization": f"Bearer {secret}"}
    answers: list[httpx2.Response] = []

    async def remember(response: httpx2.Response) -> None:
        if response.request.method == "POST":  # The SDK's errors leave out the status.
            answers.append(response)

    http = guarded_async_client(
        installation,
        seconds=seconds,
        megabytes=_MEGABYTES,
        headers=headers,
        event_hooks={"response": [remember]},
    )
    client = Client(
        streamable_http_client(server.url, http_client=http),
        cache=None,
        validate_tool_results=False,
    )
    try:
        with anyio.fail_after(seconds):
            async with http, client:
                return await work(client)
    except Exception as error:
        raise _explain(error, answers[-1] if answers else None) from error


def _explain(error: BaseException, last_answer: httpx2.Response | None) -> CitewellError:
    while isinstance(error, BaseExceptionGroup):
        error = error.exceptions[0]
    if isinstance(error, TimeoutError):
        error = httpx2.ReadTimeout("")
    try:
        with explained():
            if isinstance(error, httpx2.HTTPError | CitewellError):
                raise error
            if last_answer:
                last_answer.raise_for_status()
    except CitewellError as failure:
        return failure
    return FetchFailed("The server failed, or does not speak MCP over Streamable HTTP.")
