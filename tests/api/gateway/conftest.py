from contextlib import asynccontextmanager

import httpx2
import pytest


@pytest.fixture(autouse=True)
def gateway_on(monkeypatch):
    monkeypatch.setenv("CITEWELL_MCP_ENABLED", "true")
    monkeypatch.setenv("CITEWELL_CONFIRM_WRITES", "false")  # The gateway must ask all the same.


@pytest.fixture
def mcp_url(api_url):
    return f"{api_url}/api/v1/ai/mcp"


@pytest.fixture
def issue(client):
    def create(*act_as, name="e2e", **fields):
        answer = client.post("/ai/mcp-clients", json={"name": name, "actAs": act_as, **fields})
        assert answer.status_code == 201, answer.text
        return answer.json()

    return create


def _headers(token, user):
    return {"Authorization": f"Bearer {token}"} | ({"X-Acting-User": user} if user else {})


@pytest.fixture
def connect(mcp_url):
    """`async with connect(token, user) as mcp:` is the official client."""
    from mcp import Client
    from mcp.client.streamable_http import streamable_http_client

    @asynccontextmanager
    async def open_client(token, user=None, mode="auto", query=""):
        async with (
            httpx2.AsyncClient(headers=_headers(token, user), timeout=120) as http,
            Client(streamable_http_client(mcp_url + query, http_client=http), mode=mode) as mcp,
        ):
            yield mcp

    return open_client


@pytest.fixture
def knock(mcp_url):
    """One plain request for the list of tools."""
    with httpx2.Client(timeout=120) as http:

        def post(token, user=None, **headers):
            accept = {"Accept": "application/json, text/event-stream"}
            body = {"jsonrpc": "2.0", "id": 1, "method": "tools/list"}
            return http.post(mcp_url, json=body, headers=_headers(token, user) | accept | headers)

        yield post
