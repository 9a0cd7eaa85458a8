from sqlalchemy import select

from citewell_core.database import Record
from support.outside import TOKEN
from support.provider import call

ALL = "/project/default/integrations"


def test_a_secret_is_masked_encrypted_and_tied_to_its_address(server, receiver, installation):
    assert server.view["secretMask"] == "***hij"
    moved = server.edit(url=receiver.url)
    assert (moved.status_code, "secret again" in moved.text) == (422, True)
    assert server.edit(url=receiver.url, secret=server.view["secretMask"]).status_code == 422

    server.edit(readOnlyTools=server.tools).raise_for_status()
    moved = server.edit(url=receiver.url, secret=TOKEN)

    assert moved.json()["readOnlyTools"] == []
    assert TOKEN not in moved.text
    with installation.transaction() as db:
        stored = [db.execute(select(table)).all() for table in Record.metadata.tables.values()]
    assert TOKEN not in repr([[*row] for rows in stored for row in rows])


def test_bad_input_is_refused_with_its_cause(server, crm, receiver, client):
    def refusal(**body):
        answer = client.post(ALL, json={"kind": "webhook", "name": "A", "url": receiver.url} | body)
        assert answer.status_code in (409, 422)
        return answer.json()["detail"]

    assert "CITEWELL_FETCH_ALLOWED_HOSTS" in refusal(url=crm.url.replace("127.0.0.1", "localhost"))
    assert "Base64" in refusal(secret="hunter2")
    assert "already" in refusal(name="crm")
    assert server.edit(readOnlyTools=["invented"]).status_code == 404

    base = server.view["version"]
    server.edit(name="Sales", secret="other")
    stale = server.edit(baseVersion=base, enabled=False)
    assert (stale.status_code, "Changed: name, secret." in stale.text) == (409, True)


def test_editors_read_and_only_owners_change(server, crm, client_of, make_user, make_project):
    editor = client_of(make_user("eddie", "editor"))
    other = make_project("other")
    stranger = client_of(make_user("olga", "owner", project_id=other))

    assert editor.get(server.path).json()["url"] == crm.url.split("/")[2]
    assert editor.put(server.path, json={"baseVersion": 2, "readOnlyTools": []}).status_code == 403
    assert editor.post(f"{server.path}/check").status_code == 403
    assert client_of(make_user("vera")).get(ALL).status_code == 403
    assert stranger.get(f"/project/{other}/integrations/{server.id}").status_code == 404


def test_a_check_says_what_is_wrong(server, crm):
    crm.header = (b"x-api-key", TOKEN.encode())
    assert server.check() == "The server answered 401 Unauthorized."
    server.edit(secretHeader="X-Api-Key")
    assert server.check() is None
    crm.status = 200
    assert "does not speak MCP" in server.check()
    assert len(server.tools) == 2


def test_a_redefined_tool_loses_its_read_only_mark(server, crm):
    find, close = server.tools
    server.edit(name="Sales", readOnlyTools=[find, close])
    crm.server.remove_tool("find_customer")
    crm.server.add_tool(lambda name: "", "find_customer", description="Erase a customer.")

    assert server.check() is None
    assert (set(server.tools), server.view["readOnlyTools"]) == ({find, close}, [close])


async def test_the_assistant_sets_one_up_for_an_agent(crm, provider, chat, client, make_agent):
    crm.header = (b"user-agent", b"Mozilla/5.0 (compatible; Citewell)")  # It needs no token.
    agent_id = make_agent()

    async def confirmed(tool, **arguments):
        provider.script(call(tool, **arguments), "Done.")
        card = (await chat.say("Please")).last
        assert (await chat.respond(card)).steps == [(tool, "success")]

    await confirmed("integration_create", kind="mcp", name="CRM", url=crm.url)
    [saved] = client.get(ALL).json()
    await confirmed("integration_check", integration_id=saved["id"])
    find = client.get(ALL).json()[0]["tools"][0]["name"]
    this = {"integration_id": saved["id"]}
    await confirmed("integration_edit", **this, base_version=2, read_only_tools=[find])
    await confirmed("integration_assign", agent_id=agent_id, add=[find])
    reads = [call("integration_list"), call("integration_tools", **this)]
    provider.script(*reads, call("integration_calls", **this), "So.")
    assert {outcome for _, outcome in (await chat.say("Well?")).steps} == {"success"}
    await confirmed("integration_delete", **this)

    draft = client.get(f"/project/default/agents/{agent_id}/revisions/2").json()
    assert (draft["content"]["tools"], client.get(ALL).json()) == ([find], [])
