import json
import re

import pytest
from mcp import MCPError
from sqlalchemy import select

from citewell_core.conversations.records import Confirmation, ToolInvocation
from citewell_core.gateway.records import UploadLink
from support.expiry import expire

TIDES = b"# Tides\n\nHigh tide at Saltmarsh quay is at noon."


async def call(mcp, tool, **arguments):
    result = await mcp.call_tool(tool, arguments)
    assert not result.is_error, result.content
    return result


async def names(mcp):
    return {tool.name for tool in (await mcp.list_tools()).tools}


def confirm(client, pending):
    answer = {"id": pending.structured_content["token"], "approved": True}
    return client.post("/ai/chat/tools/confirm", json=answer)


def link_in(text):
    return re.search(r"http://[^\s\"]+", text)[0]


@pytest.mark.parametrize("mode", ["auto", "legacy"])
async def test_the_official_client_uploads_searches_and_writes(
    mode, connect, issue, make_user, client, client_of, background_worker, installation, api_url
):
    ann, nobody = client_of(make_user("ann", "editor")), client_of(None)
    async with connect(issue("ann", allowWrite=True)["token"], "Ann", mode) as mcp:
        assert (mcp.protocol_version >= "2026-07-28") == (mode == "auto")
        offered = await names(mcp)
        assert {"knowledge_search", "get_knowledge", "upload_knowledge_file"} <= offered
        assert not offered & {"dept_list", "knowledge_delete", "navigate"}
        refused = await mcp.call_tool("dept_list", {})
        assert refused.is_error and "sys:dept:list" in refused.content[0].text

        pending = await call(mcp, "upload_knowledge_file", filename="tides.md", name="Tides")
        token = pending.structured_content["token"]
        assert link_in(pending.content[0].text) == f"{api_url}/ai/confirm?token={token}"
        waiting = await call(mcp, "confirmation_result", token=token)
        assert json.loads(waiting.content[0].text)["outcome"] == "pending"
        assert confirm(client, pending).status_code == 403
        assert confirm(ann, pending).json()["outcome"] == "success"
        link = link_in((await call(mcp, "confirmation_result", token=token)).content[0].text)

        assert nobody.post(link, content=TIDES).status_code == 422
        last = json.loads(nobody.post(link, files={"file": TIDES}).text.splitlines()[-1])
        assert last["stage"] == "Finished"
        assert nobody.post(link, files={"file": TIDES}).status_code == 404

        found = await call(mcp, "knowledge_search", query="When is high tide?")
        [citation] = found.structured_content["citations"]
        page = f"{api_url}/knowledge/{last['ref']}?project=default&revision=1&chunk=0"
        assert (citation["name"], citation["link"]) == ("Tides", page)
        assert page in found.content[0].text and "noon" in found.content[0].text
        stored = await call(mcp, "get_knowledge", ref=last["ref"])
        assert "Saltmarsh" in json.loads(stored.content[0].text)["chunks"][0]["text"]

        source = f"/project/default/knowledgeSpecification/{last['ref']}"
        pending = await call(mcp, "knowledge_edit", ref=last["ref"], name="Tide times")
        assert ann.get(source).json()["name"] == "Tides"
        assert confirm(ann, pending).json()["outcome"] == "success"
        assert ann.get(source).json()["name"] == "Tide times"

    with installation.transaction() as db:
        rows = db.scalars(select(ToolInvocation).order_by(ToolInvocation.created_at)).all()
    assert {(row.channel, row.username) for row in rows} == {("mcp:e2e", "ann")}
    assert [(row.tool, row.status) for row in rows] == [
        ("dept_list", "denied"),
        ("upload_knowledge_file", "success"),
        ("confirmation_result", "success"),
        ("confirmation_result", "success"),
        ("knowledge_search", "success"),
        ("get_knowledge", "success"),
        ("knowledge_edit", "success"),
    ]
    assert token not in str([row.arguments for row in rows])


async def test_a_personal_token_only_reads(connect, token_of, admin_id, knock, make_project):
    token, project = token_of(admin_id), make_project("other")
    async with connect(token, query=f"?project={project}") as mcp:
        tools = (await mcp.list_tools()).tools
        assert tools and all(tool.annotations.read_only_hint for tool in tools)
        refused = await mcp.call_tool("dept_create", {"name": "Sales"})
        assert refused.is_error and "read-only" in refused.content[0].text
        assert (await mcp.call_tool("knowledge_list", {"colour": 1})).is_error
        with pytest.raises(MCPError, match="no such tool"):
            await mcp.call_tool("invented", {})
    assert knock(token, "someone").status_code == 403


async def test_the_address_chooses_the_project(connect, token_of, make_user, make_project, upload):
    project = make_project("other")
    upload("far.txt", "Far away.", project_id=project)
    token = token_of(make_user("ann", project_id=project))
    async with connect(token, query=f"?project={project}") as mcp:
        assert "far.txt" in (await call(mcp, "knowledge_list")).content[0].text
    async with connect(token) as mcp:
        assert (await mcp.call_tool("knowledge_list", {})).is_error


async def test_a_tool_list_only_narrows(connect, issue, make_user):
    make_user("ann")
    async with connect(issue("ann", tools=["knowledge_search", "dept_list"])["token"]) as mcp:
        assert await names(mcp) == {"knowledge_search"}
        assert (await mcp.call_tool("knowledge_list", {})).is_error


async def test_links_expire_and_end_with_their_credential(
    connect, issue, client, client_of, installation
):
    credential, nobody = issue("admin", allowSuperuser=True, allowWrite=True), client_of(None)
    path = f"/ai/mcp-clients/{credential['id']}"
    async with connect(credential["token"]) as mcp:
        assert (await mcp.call_tool("upload_knowledge_file", {"filename": "a.exe"})).is_error
        late, first, second = [
            await call(mcp, "upload_knowledge_file", filename="a.txt") for _ in range(3)
        ]
    link = link_in(confirm(client, first).json()["message"])
    expire(installation, UploadLink)
    assert "expired" in nobody.post(link, files={"file": TIDES}).json()["detail"]

    link = link_in(confirm(client, second).json()["message"])
    client.put(path, json={"enabled": False})
    assert nobody.post(link, files={"file": TIDES}).status_code == 403
    client.put(path, json={"enabled": True})
    client.post(f"{path}/regenerate")
    assert nobody.post(link, files={"file": TIDES}).status_code == 404

    expire(installation, Confirmation)
    assert "expired" in confirm(client, late).json()["detail"]


def test_the_quota_is_the_credentials_whomever_it_acts_for(knock, issue, make_user):
    make_user("ann"), make_user("bob")
    token = issue("*", requestsPerMinute=5)["token"]
    answers = [knock(token, ("ann", "bob")[at % 2]) for at in range(7)]
    assert [answer.status_code for answer in answers] == [200] * 5 + [429] * 2
    assert 0 < int(answers[-1].headers["Retry-After"]) <= 60
    assert knock(issue("ann", name="other")["token"]).status_code == 200


def test_it_works_behind_a_host_name_and_refuses_other_origins(knock, token_of, admin_id, client):
    token, host = token_of(admin_id), {"Host": "citewell.example"}
    assert knock(token, **host).status_code == 200
    assert knock(token, **host, Origin="http://citewell.example").status_code == 200
    assert knock(token, **host, Origin="https://other.example").status_code == 403
    assert knock("mistyped").status_code == 401
    assert client.get("/ai/mcp").status_code == 405


@pytest.mark.parametrize("gateway_on", [False])
def test_it_is_off_by_default(client):
    answers = [client.post("/ai/mcp"), client.get("/ai/mcp"), client.post("/ai/mcp/uploads/a")]
    assert [answer.status_code for answer in answers] == [404] * 3
    assert client.get("/me/mcp").json()["enabled"] is False


async def test_no_conversation_is_stored_unasked(connect, token_of, admin_id):
    async with connect(token_of(admin_id)) as mcp:
        assert {"agent_get", "agent_converse"} & await names(mcp) == {"agent_get"}
